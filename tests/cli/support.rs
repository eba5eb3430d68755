//! Running the binary in a scratch directory.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use damzero_env::pdn::{Reader, Record};
use serde_json::Value;
use tempfile::TempDir;

/// An empty directory to run commands in. Command lines are split as a shell splits them.
pub struct Lab(TempDir);

impl Lab {
    pub fn new() -> Self {
        // Under `nohup`, commands would inherit an ignored SIGHUP. A handled one is not inherited.
        let _ = ctrlc::set_handler(|| std::process::exit(130));
        Self(TempDir::new().unwrap())
    }

    /// A lab in which this command has been run.
    pub fn after(line: &str) -> Self {
        let lab = Self::new();
        lab.ok(line);
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The rows of a CSV file, each by the names of its columns.
    pub fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// A run's metrics, one value for each generation.
    pub fn metrics(&self, run: &str) -> Vec<Value> {
        json_lines(&self.text(&format!("{run}/metrics.jsonl")))
    }

    /// Each generation's metrics, without the figures that depend on the clock.
    pub fn timeless_metrics(&self, run: &str) -> Vec<Value> {
        let mut lines = self.metrics(run);
        for line in &mut lines {
            line.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_s") && key != "crc32c");
        }
        lines
    }

    pub fn exported(&self, run: &str) -> Vec<u8> {
        self.ok(&format!("export {run} --out exported.safetensors"));
        self.read("exported.safetensors")
    }

    /// Every file below a folder, by its path from there.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let root = self.path(folder);
        let (mut files, mut open) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(path) = open.pop() {
            if path.is_dir() {
                open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else {
                files.insert(path.strip_prefix(&root).unwrap().to_owned(), std::fs::read(&path).unwrap());
            }
        }
        files
    }

    pub fn copy_folder(&self, from: &str, to: &str) {
        for (path, bytes) in self.snapshot(from) {
            let copy = self.path(to).join(path);
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::write(copy, bytes).unwrap();
        }
    }

    /// The games of a PDN file, which must all replay.
    pub fn games(&self, name: &str) -> Vec<Record> {
        Reader::new(&self.text(name), None).map(|entry| entry.record.unwrap()).collect()
    }

    /// The games of a short match, without their times and the name of `player`.
    pub fn games_of(&self, player: &str, flags: &str) -> String {
        self.ok(&format!("eval {player} alphabeta:2 --games 4 --threads 1 --pdn games.pdn {flags}"));
        let games = self.timeless_games("games.pdn").replace(player, "");
        std::fs::remove_file(self.path("games.pdn")).unwrap();
        games
    }

    /// The stderr of a command that must succeed.
    pub fn progress(&self, line: &str) -> String {
        self.converse(line, "").1
    }

    /// A match's JSON, without its reading of the clock.
    pub fn timeless_match(&self, line: &str) -> Value {
        let mut result = self.json(line);
        assert!(result.as_object_mut().unwrap().remove("seconds_per_move").is_some());
        result
    }

    /// A match's PDN or journal, without the times of its moves.
    pub fn timeless_games(&self, name: &str) -> String {
        let text = self.text(name);
        if name.ends_with(".pdn") {
            let is_time = |word: &&str| word.ends_with("s}");
            return text.split_whitespace().filter(|word| !is_time(word)).collect::<Vec<_>>().join(" ");
        }
        let timeless = |line: &str| {
            let mut record: Value = line[9..].parse().unwrap();
            for game in record["games"].as_array_mut().into_iter().flatten() {
                game["thoughts"].as_array_mut().unwrap().iter_mut().for_each(|thought| thought[1] = 0.into());
            }
            format!("{record}\n")
        };
        text.lines().map(timeless).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        self.wrapped(&[], line)
    }

    /// The command, as the last arguments of `wrapper`.
    pub fn wrapped(&self, wrapper: &[&str], line: &str) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_damzero")]].concat();
        let mut command = self.program(Path::new(words[0]));
        command.args(&words[1..]).args(shell_words::split(line).unwrap());
        command
    }

    pub fn program(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        command.current_dir(self.0.path()).env("DAMZERO_CACHE", self.path("cache"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        let feeder = std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().unwrap();
        // The program may exit before it has read everything.
        let _ = feeder.join().unwrap();
        output
    }

    /// The stdout and the stderr of a command that gets this input and must succeed.
    pub fn converse(&self, line: &str, input: impl AsRef<[u8]>) -> (String, String) {
        let output = self.run_with_input(line, input);
        let progress = slashed(str::from_utf8(&output.stderr).unwrap());
        assert!(output.status.success(), "{line}: {progress}");
        (String::from_utf8(output.stdout).unwrap(), progress)
    }

    /// The stdout of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        self.converse(line, "").0
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// The exit status, the JSON and the stderr of a command that may fail or warn.
    pub fn outcome(&self, line: &str) -> (Option<i32>, Value, String) {
        let output = self.run_with_input(&format!("{line} --json"), "");
        let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        (output.status.code(), json, String::from_utf8_lossy(&output.stderr).into_owned())
    }

    /// Starts a command, and waits until the file `name` has this many lines.
    pub fn start_until(&self, line: &str, name: &str, lines: usize) -> Child {
        self.watch_until(self.command(line), name, lines)
    }

    pub fn watch_until(&self, mut command: Command, name: &str, lines: usize) -> Child {
        let mut child = command.spawn().unwrap();
        while std::fs::read_to_string(self.path(name)).unwrap_or_default().matches('\n').count() < lines {
            assert!(child.try_wait().unwrap().is_none(), "{command:?} ended early");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child
    }

    /// Starts a command, and reads its stderr only until a line holds these words.
    pub fn start_until_it_says(&self, line: &str, words: &str) -> Child {
        let mut child = self.command(line).spawn().unwrap();
        assert!(BufReader::new(child.stderr.take().unwrap()).lines().any(|said| said.unwrap().contains(words)));
        child
    }

    /// Checks that a command exits with 2 and that its message holds each of `words`.
    pub fn refuses(&self, line: &str, words: &[&str]) {
        self.exits_with(2, line, words);
    }

    pub fn exits_with(&self, status: i32, line: &str, words: &[&str]) {
        let output = self.run_with_input(line, "");
        let message = slashed(&String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        assert!(
            words.iter().all(|word| message.contains(&slashed(word))),
            "{line}: {words:?} are not all in: {message}"
        );
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn kill(child: Child) {
    drop(Running(child));
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The text with `/` in place of this system's separator of paths.
pub fn slashed(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// The program itself as an outside engine, quoted for a command line.
pub fn own_engine(options: &str) -> String {
    let command = format!("hub:{} hub,{options}", shell_words::quote(env!("CARGO_BIN_EXE_damzero")));
    shell_words::quote(&command).into_owned()
}

/// Sends a signal such as `INT`.
pub fn send_signal(child: &Child, signal: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

/// A Hub engine, to be run as `sh FILE COMMAND`. It runs the command when it is asked to move.
pub const MOCK_ENGINE: &str =
    r#"while read -r line; do case $line in hub) echo wait;; init) echo ready;; go*) eval "$1";; esac; done"#;

/// Games and positions that may not be redistributed. The tests that read them are ignored unless asked for.
pub fn reference_data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name)
}
