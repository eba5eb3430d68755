//! The text of a kernel, made from templates for one shape.
//!
//! A driver keeps named variables in registers more surely than arrays. So a line of a template that holds `$m` is
//! repeated with each number below the constant `M`, and likewise for any letter. A line that ends in `// if NAME` is
//! left out if that constant is zero.

use std::fmt::Write;

#[derive(Default)]
pub(super) struct Source {
    header: String,
    constants: Vec<(&'static str, usize)>,
}

impl Source {
    pub(super) fn new(header: String) -> Self {
        Self { header, constants: vec![("Q", 4)] }
    }

    pub(super) fn with(mut self, constants: &[(&'static str, usize)]) -> Self {
        self.constants.extend(constants);
        self
    }

    pub(super) fn with_float(mut self, name: &str, value: f32) -> Self {
        _ = writeln!(self.header, "const {name} = {value:e}f;");
        self
    }

    pub(super) fn expand(&self, templates: &[&str]) -> String {
        let mut text = self.header.clone();
        self.constants.iter().for_each(|(name, value)| _ = writeln!(text, "const {name} = {value}u;"));
        for line in templates.iter().flat_map(|template| template.lines()) {
            if line.split_once("// if ").is_none_or(|(_, name)| self.constant(name) > 0) {
                self.repeat(line, &mut text);
            }
        }
        text
    }

    fn repeat(&self, line: &str, text: &mut String) {
        let Some(marker) = line.find('$').map(|at| &line[at..at + 2]) else {
            _ = writeln!(text, "{line}");
            return;
        };
        for number in 0..self.constant(&marker[1..].to_uppercase()) {
            self.repeat(&line.replace(marker, &number.to_string()), text);
        }
    }

    fn constant(&self, name: &str) -> usize {
        self.constants.iter().find(|constant| constant.0 == name).expect("a template names only its constants").1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_repeated_and_left_out() {
        let source = Source::default().with(&[("M", 2), ("N", 2), ("OFF", 0)]);
        let text = source.expand(&["s_$m_$n = $n;\nhidden; // if OFF", "shown; // if M"]);
        assert!(
            text.ends_with("OFF = 0u;\ns_0_0 = 0;\ns_0_1 = 1;\ns_1_0 = 0;\ns_1_1 = 1;\nshown; // if M\n"),
            "{text}"
        );
    }
}
