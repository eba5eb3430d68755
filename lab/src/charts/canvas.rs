//! The sheet that charts are drawn on: its units, colours and lettering.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// plotters rounds to whole units, which would make curves ragged if a unit were a pixel.
const UNITS_PER_PIXEL: i32 = 4;
const FONT: &str = "Helvetica, Arial, sans-serif";
/// The SVG backend divides font sizes by this.
const FONT_FACTOR: f64 = 1.24;
pub(super) const TEXT_SIZE: i32 = 13;
pub(super) const TITLE_HEIGHT: i32 = 30;
pub(super) const MARGIN: i32 = 8;

pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const GREY: RGBColor = RGBColor(0x70, 0x70, 0x70);
pub(super) const GRID: RGBColor = RGBColor(0xe6, 0xe6, 0xe6);
/// The colours of Okabe and Ito, which colour-blind readers can tell apart, less their yellow, which is faint on white.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x00, 0x00),
];
/// The length of a line's dashes, for each round of the palette.
const DASHES: [Option<i32>; 3] = [None, Some(7), Some(2)];
/// How many series can be told apart.
pub const STYLES: usize = PALETTE.len() * DASHES.len();

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub(super) colour: RGBColor,
    pub(super) dash: Option<i32>,
    /// In units.
    pub(super) width: u32,
}

impl Pen {
    pub(super) const GUIDE: Self = Self { colour: GREY, dash: Some(4), width: 4 };

    pub(super) fn numbered(style: usize) -> Self {
        Self { colour: PALETTE[style % PALETTE.len()], dash: DASHES[style % STYLES / PALETTE.len()], width: 7 }
    }

    pub(super) fn line(self, area: &Area<'_>, path: Vec<(i32, i32)>) -> Drawn {
        let stroke = self.colour.stroke_width(self.width);
        match self.dash {
            None => area.draw(&PathElement::new(path, stroke)),
            Some(dash) => area.draw(&plotters::element::DashedPathElement::new(path, px(dash), px(3), stroke)),
        }
    }

    pub(super) fn marker(self, area: &Area<'_>, at: (i32, i32), is_filled: bool) -> Drawn {
        if is_filled {
            return area.draw(&Circle::new(at, px(5) / 2, self.colour.filled()));
        }
        area.draw(&Circle::new(at, px(3), WHITE.filled()))?;
        area.draw(&Circle::new(at, px(3), self.colour.stroke_width(5)))
    }
}

/// The colour of a numbered style, for a page to match its charts.
pub fn css_colour(style: usize) -> String {
    let RGBColor(red, green, blue) = Pen::numbered(style).colour;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(super) const fn px(pixels: i32) -> i32 {
    pixels * UNITS_PER_PIXEL
}

/// An SVG file of this many pixels.
pub(super) fn picture(title: &str, (width, height): (i32, i32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    let mut svg = String::new();
    let size = (px(width) as u32, px(height) as u32);
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE).and_then(|()| draw(&area)).expect("drawing into a string cannot fail");
    }
    let shapes = svg.split_once('\n').map_or("", |parts| parts.1);
    let title = fitted(title, i32::MAX);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
         role=\"img\" stroke-linejoin=\"round\">\n<title>{}</title>\n{shapes}",
        size.0,
        size.1,
        html_escape::encode_text(&title)
    )
}

pub(super) fn font(pixels: i32) -> TextStyle<'static> {
    (FONT, f64::from(px(pixels)) * FONT_FACTOR).into_font().color(&INK)
}

/// It is centred in height.
pub(super) fn lettering(pixels: i32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    TextStyle { color: colour.to_backend_color(), pos: Pos::new(anchor, VPos::Center), ..font(pixels) }
}

pub(super) fn bold(pixels: i32, colour: RGBColor) -> TextStyle<'static> {
    TextStyle { font: font(pixels).font.style(FontStyle::Bold), ..lettering(pixels, colour, HPos::Left) }
}

/// Writes text that is centred in height on `at`.
pub(super) fn write(area: &Area<'_>, text: &str, at: (i32, i32), anchor: HPos) -> Drawn {
    area.draw_text(text, &lettering(TEXT_SIZE, INK, anchor), at)
}

pub(super) fn write_title(area: &Area<'_>, title: &str) -> Drawn {
    let room = (area.dim_in_pixel().0 as i32 - px(2 * MARGIN)) * 9 / 10;
    area.draw_text(&fitted(title, room), &bold(TEXT_SIZE + 1, INK), (px(MARGIN), px(TITLE_HEIGHT / 2 + 1)))
}

/// A generous guess, in units, since the reader's font is unknown.
pub(super) fn text_width(text: &str) -> i32 {
    text.chars().map(letter_width).sum()
}

fn letter_width(letter: char) -> i32 {
    let percent = match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '/' | '-' | '(' | ')' => 36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' | '\u{2e80}'.. => 100,
        _ if letter.is_uppercase() => 72,
        _ => 60,
    };
    px(TEXT_SIZE) * percent / 100
}

/// Text that XML allows, with its middle left out if it is wider than `room`. Paths and settings differ at their ends.
pub(super) fn fitted(text: &str, room: i32) -> String {
    let is_unprintable = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_unprintable, " ");
    if text_width(&text) <= room {
        return text;
    }
    let within = |letters: &mut dyn Iterator<Item = char>, mut room: i32| -> Vec<char> {
        let fits = |&letter: &char| {
            room -= letter_width(letter);
            room >= 0
        };
        letters.take_while(fits).collect()
    };
    let room = room - letter_width('…');
    let head = within(&mut text.chars(), room / 3);
    let tail = within(&mut text.chars().rev(), room * 2 / 3);
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}
