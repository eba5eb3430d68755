//! A search tree beside the board at its root, in the shape of a slide.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Area, Drawn, GREY, INK, Pen, TEXT_SIZE, bold, fitted, lettering, picture, px, text_width};

const SIZE: (i32, i32) = (1280, 720);
const EDGE: i32 = 32;
/// The tree lies between these heights.
const TREE: (i32, i32) = (92, 668);
const BOARD_WIDTH: i32 = 336;
const BOX: (i32, i32) = (164, 44);
const GAP: i32 = 44;
const LIGHT_SQUARE: RGBColor = RGBColor(0xef, 0xe2, 0xc6);
const DARK_SQUARE: RGBColor = RGBColor(0xa8, 0x84, 0x5c);
const GOLD: RGBColor = RGBColor(0xe6, 0x9f, 0x00);

#[derive(Clone, Debug)]
pub struct BoardSquare {
    /// Its column and row, from the top left.
    pub place: (usize, usize),
    /// Its number or coordinates.
    pub name: String,
    /// Whether its piece is white, and whether it is a king.
    pub piece: Option<(bool, bool)>,
}

#[derive(Clone, Debug)]
pub struct TreeNode {
    /// At the left and the right of its first line.
    pub heading: [String; 2],
    /// Its second line.
    pub details: String,
    /// Whether White makes the move.
    pub is_white: bool,
    /// From 0 to 1: how thick its line is.
    pub weight: f64,
    /// Whether it is on the main line.
    pub is_highlighted: bool,
    pub children: Vec<Self>,
}

#[derive(Clone, Debug)]
pub struct TreeChart {
    pub title: String,
    /// Lines of text under the board.
    pub notes: Vec<String>,
    /// One line at the foot.
    pub key: String,
    /// The squares along one side.
    pub board_size: usize,
    pub squares: Vec<BoardSquare>,
    pub moves: Vec<TreeNode>,
}

impl TreeChart {
    /// The most ends that a tree may have, so that its boxes do not touch.
    pub const MOST_LEAVES: usize = 11;

    /// The picture. It is wider than a slide if the tree is more than four moves deep.
    pub fn svg(&self) -> String {
        let width = SIZE.0.max(2 * EDGE + BOARD_WIDTH + depth(&self.moves) * (BOX.0 + GAP));
        picture(&self.title, (width, SIZE.1), |area| {
            area.draw_text(&fit(&self.title, 28, width - 2 * EDGE), &bold(26, INK), at(EDGE, 48))?;
            area.draw_text(&self.key, &lettering(16, GREY, HPos::Left), at(EDGE, SIZE.1 - 26))?;
            let middle = (TREE.0 + TREE.1) / 2;
            self.draw_board(area, middle - BOARD_WIDTH / 2)?;
            for (note, line) in self.notes.iter().zip(1..) {
                let place = at(EDGE, middle + BOARD_WIDTH / 2 + 24 * line);
                area.draw_text(&fit(note, 16, BOARD_WIDTH + GAP), &lettering(16, INK, HPos::Left), place)?;
            }
            let row = f64::from(TREE.1 - TREE.0) / leaves(&self.moves).max(Self::MOST_LEAVES / 2) as f64;
            let top = f64::from(middle) - row * leaves(&self.moves) as f64 / 2.0;
            draw_moves(area, &self.moves, (EDGE + BOARD_WIDTH, middle), top, row)
        })
    }

    fn draw_board(&self, area: &Area<'_>, top: i32) -> Drawn {
        let side = px(BOARD_WIDTH) / self.board_size.max(1) as i32;
        let (left, top) = at(EDGE, top);
        let whole = [(left, top), (left + px(BOARD_WIDTH), top + px(BOARD_WIDTH))];
        area.draw(&Rectangle::new(whole, LIGHT_SQUARE.filled()))?;
        for BoardSquare { place, name, piece } in &self.squares {
            let (x, y) = (left + place.0 as i32 * side, top + place.1 as i32 * side);
            let centre = (x + side / 2, y + side / 2);
            area.draw(&Rectangle::new([(x, y), (x + side, y + side)], DARK_SQUARE.filled()))?;
            if let Some((is_white, is_king)) = *piece {
                area.draw(&Circle::new(centre, side * 2 / 5, colours(is_white).0.filled()))?;
                let rim = if is_king { GOLD.stroke_width(px(4) as u32) } else { INK.stroke_width(px(1) as u32) };
                area.draw(&Circle::new(centre, side * 2 / 5, rim))?;
            }
            let ink = piece.map_or(WHITE, |(is_white, _)| colours(is_white).1);
            area.draw_text(name, &lettering(side / px(3) + 1, ink, HPos::Center), centre)?;
        }
        area.draw(&outline(whole, INK.stroke_width(px(1) as u32)))
    }
}

/// Each leaf gets a `row` of height, from `top` down, and each other move is in the middle of its own.
fn draw_moves(area: &Area<'_>, moves: &[TreeNode], from: (i32, i32), mut top: f64, row: f64) -> Drawn {
    for node in moves {
        let height = row * leaves(&node.children) as f64;
        let (left, middle) = (from.0 + GAP, (top + height / 2.0) as i32);
        let colour = if node.is_highlighted { Pen::numbered(0).colour } else { RGBColor(0xb0, 0xb0, 0xb0) };
        let thickness = f64::from(px(1)) * (1.0 + 9.0 * node.weight.sqrt());
        area.draw(&PathElement::new(curve(from, (left, middle)), colour.stroke_width(thickness as u32)))?;
        draw_moves(area, &node.children, (left + BOX.0, middle), top, row)?;
        let (ground, ink) = colours(node.is_white);
        let corners = [at(left, middle - BOX.1 / 2), at(left + BOX.0, middle + BOX.1 / 2)];
        area.draw(&Rectangle::new(corners, ground.filled()))?;
        let rim = if node.is_highlighted { colour.stroke_width(px(3) as u32) } else { GREY.stroke_width(px(1) as u32) };
        area.draw(&outline(corners, rim))?;
        let [name, value] = &node.heading;
        area.draw_text(&fit(name, 17, BOX.0 - 60), &bold(17, ink), at(left + 8, middle - 9))?;
        area.draw_text(value, &lettering(17, ink, HPos::Right), at(left + BOX.0 - 8, middle - 9))?;
        let size = (TEXT_SIZE * px(BOX.0 - 8) / text_width(&node.details).max(1)).min(14);
        area.draw_text(&node.details, &lettering(size, ink, HPos::Left), at(left + 8, middle + 11))?;
        top += height;
    }
    Ok(())
}

/// plotters gives a rectangle's line no width in SVG.
fn outline([(left, top), (right, bottom)]: [(i32, i32); 2], style: ShapeStyle) -> PathElement<(i32, i32)> {
    PathElement::new([(left, top), (right, top), (right, bottom), (left, bottom), (left, top), (right, top)], style)
}

/// It leaves and arrives level.
fn curve(from: (i32, i32), to: (i32, i32)) -> Vec<(i32, i32)> {
    let (from, to) = (at(from.0, from.1), at(to.0, to.1));
    let point = |step: i32| {
        let along = f64::from(step) / 24.0;
        let down = along * along * (3.0 - 2.0 * along);
        (from.0 + (along * f64::from(to.0 - from.0)) as i32, from.1 + (down * f64::from(to.1 - from.1)) as i32)
    };
    (0..=24).map(point).collect()
}

/// The rows that these moves take. A move with none after it takes one.
fn leaves(moves: &[TreeNode]) -> usize {
    moves.iter().map(|node| leaves(&node.children)).sum::<usize>().max(1)
}

fn depth(moves: &[TreeNode]) -> i32 {
    moves.iter().map(|node| 1 + depth(&node.children)).max().unwrap_or(0)
}

/// The ground and the ink of a side.
fn colours(is_white: bool) -> (RGBColor, RGBColor) {
    if is_white { (WHITE, INK) } else { (INK, WHITE) }
}

fn fit(text: &str, size: i32, pixels: i32) -> String {
    fitted(text, px(pixels) * TEXT_SIZE / size)
}

fn at(x: i32, y: i32) -> (i32, i32) {
    (px(x), px(y))
}
