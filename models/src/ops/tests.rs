//! Each operation against its plain form, whose gradients come from burn.

use burn::tensor::{Device, Tensor, TensorData, Tolerance};
use damzero_env::{Random, seeded};
use rand::RngExt;

use super::lookup::Lookup;
use super::mirror::Mirror;
use super::parts::Parts;
use super::patterns::PatternBag;
use super::{Lists, Operation, Terms};
use crate::features::regions::PART_ROWS;

fn noise(shape: [usize; 2], random: &mut Random) -> Tensor<2> {
    let values = (0..shape[0] * shape[1]).map(|_| random.random_range(-1.0..1.0f32)).collect();
    Tensor::from_data(TensorData::new(values, shape), &Device::flex())
}

fn assert_matches_plain<const N: usize>(operation: impl Operation<N>, shapes: [[usize; 2]; N]) {
    let random = &mut seeded(&[1]);
    let inputs = shapes.map(|shape| noise(shape, random));
    let untracked = operation.clone().apply(inputs.clone());
    let weights = noise(untracked.dims(), random);
    let [ours, plain] = [false, true].map(|is_plain| {
        let leaves = inputs.clone().map(|input| input.autodiff().require_grad());
        let result = if is_plain { operation.plain(leaves.clone()) } else { operation.clone().apply(leaves.clone()) };
        let gradients = (result.clone() * weights.clone().autodiff()).sum().backward();
        [result].into_iter().chain(leaves.map(|leaf| leaf.grad(&gradients).unwrap())).collect::<Vec<_>>()
    });
    assert_eq!(untracked.to_data(), ours[0].to_data());
    for (ours, plain) in ours.into_iter().zip(plain) {
        assert!(plain.clone().abs().max().into_scalar::<f32>() > 0.5);
        ours.into_data().assert_approx_eq::<f32>(&plain.into_data(), Tolerance::absolute(1e-4));
    }
}

/// Nine lists of 0 to 8 items.
fn lists<T>(mut item: impl FnMut(u32) -> T) -> Lists<T> {
    let mut lists = Lists::with_capacity(0);
    for length in 0..9 {
        lists.items.extend((0..length).map(&mut item));
        lists.end_list();
    }
    lists
}

#[test]
fn the_embedding_bag() {
    let random = &mut seeded(&[2]);
    for width in [16, 48, 64, 144] {
        assert_matches_plain(lists(|_| random.random_range(0..11u16)), [[11, width]]);
    }
}

#[test]
fn the_sampled_product() {
    let random = &mut seeded(&[3]);
    for width in [32, 96, 256] {
        let terms = Terms { lists: lists(|place| (random.random_range(0..11), place / 3)), columns: 4 };
        assert_matches_plain(terms, [[9, width], [11, width]]);
    }
}

#[test]
fn the_lookup() {
    let random = &mut seeded(&[5]);
    let terms = Terms { lists: lists(|place| (random.random_range(0..11), place / 3)), columns: 4 };
    assert_matches_plain(Lookup(terms), [[11, 1]]);
}

#[test]
fn the_pattern_bag() {
    let random = &mut seeded(&[4]);
    for (regions, width) in [(10, 16), (10, 48), (26, 256)] {
        let rows = (0..7 * regions).map(|_| random.random_range(0..30)).collect();
        assert_matches_plain(PatternBag { rows, width }, [[30, 8], [regions, 8]]);
    }
}

#[test]
fn the_parts() {
    for width in [8, 16] {
        assert_matches_plain(Parts, [[PART_ROWS, width]]);
    }
}

#[test]
fn the_mirror() {
    for (run, width) in [(8, 16), (8, 48), (16, 16), (16, 128)] {
        assert_matches_plain(Mirror { run }, [[6, width]]);
    }
}
