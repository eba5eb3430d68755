//! Positions as they travel to a GPU. `packet.wgsl` reads them.
//!
//! A packet starts with two words for each position: where its record begins, and where its answer does. A record is a
//! bit for each piece, a sample's three chances, and a word for each term of each move's logit.

use damzero_env::{Board, Move, Position};

use super::plan::NARROWEST;
use crate::Sample;
use crate::dense::image::Image;
use crate::encoding::features::Features;

/// Four planes of up to 72 squares.
pub(super) const PIECE_WORDS: usize = 9;
/// Marks a move's last term. The bits below it are the term's place in the move planes.
pub(super) const LAST_TERM: usize = 1 << 15;
/// From this bit on, a sample's term holds the root of its move's target.
pub(super) const ROOT_SHIFT: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Packet {
    starts: Vec<[u32; 2]>,
    records: Vec<u32>,
    answers: usize,
}

impl Packet {
    pub(super) fn positions(&self) -> usize {
        self.starts.len()
    }

    /// The numbers that come back.
    pub(super) fn answers(&self) -> usize {
        self.answers
    }

    pub(super) fn append(&mut self, other: &Self) {
        let (records, answers) = (self.records.len() as u32, self.answers as u32);
        self.starts.extend(other.starts.iter().map(|[record, answer]| [records + record, answers + answer]));
        self.records.extend(&other.records);
        self.answers += other.answers;
    }

    pub(super) fn words(&self) -> Vec<u32> {
        [self.starts.as_flattened(), &self.records].concat()
    }
}

/// Writes the records of one board.
#[derive(Debug)]
pub(super) struct Packer {
    features: Features,
    /// The place of each row of the move table.
    places: Vec<u32>,
}

impl Packer {
    pub(super) fn new(board: Board) -> Self {
        let (image, size) = (Image::new(board), board.size());
        let place = |row| {
            let (plane, cell) = (image.move_place(row) / (size * size), image.move_place(row) % (size * size));
            ((cell / size * (size + 1) + cell % size) * NARROWEST + plane) as u32
        };
        let places = (0..crate::encoding::features::move_rows(board)).map(place).collect();
        Self { features: Features::new(board), places }
    }

    /// Its answer is its value, its chance of a draw, and a logit for each move.
    pub(super) fn add_request(&self, packet: &mut Packet, position: &Position, moves: &[Move]) {
        self.begin(packet, position, 2 + moves.len());
        moves.iter().for_each(|&legal| self.add_move(packet, position, legal, 0));
    }

    /// Its answer is its policy loss and its value loss. The `moves` are sorted.
    pub(super) fn add_sample(&self, packet: &mut Packet, sample: &Sample<'_>, moves: &[Move]) {
        self.begin(packet, &sample.position, 2);
        packet.records.extend(sample.chances.map(f32::to_bits));
        moves
            .iter()
            .zip(sample.policy)
            .for_each(|(&legal, &root)| self.add_move(packet, &sample.position, legal, root));
    }

    fn begin(&self, packet: &mut Packet, position: &Position, answers: usize) {
        packet.starts.push([packet.records.len() as u32, packet.answers as u32]);
        packet.answers += answers;
        let mut bits = [0; PIECE_WORDS];
        for (plane, pieces) in position.planes().into_iter().enumerate() {
            for row in pieces.map(|square| self.features.input_row(position.turn(), plane, square)) {
                bits[row / 32] |= 1 << (row % 32);
            }
        }
        packet.records.extend(bits);
    }

    fn add_move(&self, Packet { records, .. }: &mut Packet, position: &Position, legal: Move, root: u8) {
        self.features
            .each_move_row(position, legal, |row| records.push(self.places[row] | u32::from(root) << ROOT_SHIFT));
        records.last_mut().into_iter().for_each(|term| *term |= LAST_TERM as u32);
    }
}
