//! Each kernel for a shape: how its work is cut into tiles, and how many workgroups that takes.

use wgpu::{BindGroup, Buffer, ComputePass, ComputePipeline};

use super::packet::{LAST_TERM, PIECE_WORDS, ROOT_SHIFT};
use super::plan::{NARROWEST, Shape};
use super::source::Source;
use crate::device::context::{Gpu, MatrixUnits};
use crate::training::{BETA_1, BETA_2, EPSILON};

macro_rules! templates {
    ($($name:literal),*) => { &[$(include_str!(concat!("wgsl/", $name, ".wgsl"))),*] };
}

/// The threads of a workgroup, in the kernels where each thread works alone.
const THREADS: usize = 128;
/// The workgroups that a gradient is spread over, which fill a large GPU.
const GRADIENT_GROUPS: usize = 384;
const MOST_PARTS: usize = 128;
/// The parts that the update loads at once.
const PARTS_AT_ONCE: usize = 16;

#[derive(Clone, Copy, Debug)]
enum Grid {
    /// Each position brings `items`, of which a workgroup takes `each`, once for each of `across`.
    ByPositions {
        items: usize,
        each: usize,
        across: usize,
    },
    Fixed([usize; 3]),
}

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pipeline: ComputePipeline,
    grid: Grid,
}

/// A kernel with its buffers.
#[derive(Debug)]
pub(super) struct Dispatch {
    kernel: Kernel,
    buffers: BindGroup,
}

impl Dispatch {
    /// `call` is the kernel's `Call`.
    pub(super) fn record(&self, pass: &mut ComputePass<'_>, positions: usize, call: &[u32]) {
        let [x, y, z] = match self.kernel.grid {
            Grid::ByPositions { items, each, across } => [(positions * items).div_ceil(each), across, 1],
            Grid::Fixed(groups) => groups,
        };
        pass.set_pipeline(&self.kernel.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(call));
        pass.dispatch_workgroups(x as u32, y as u32, z as u32);
    }
}

/// What follows a product.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finish {
    Bias,
    BiasAndRectify,
    /// Backwards through the rectifier of the layer before.
    Gate,
}

/// The largest of `most`, its half, its quarter and so on that divides `channels`.
fn tile_of(channels: usize, most: usize) -> usize {
    most.min(1 << channels.trailing_zeros())
}

impl Kernel {
    pub(super) fn bind(&self, gpu: &Gpu, buffers: &[Option<&Buffer>]) -> Dispatch {
        Dispatch { kernel: self.clone(), buffers: gpu.bind(&self.pipeline, buffers) }
    }

    pub(super) fn product(gpu: &Gpu, shape: Shape, finish: Finish, has_addend: bool) -> Self {
        let is_dense = shape.cells == 1;
        let (source, rows, columns, depth, threads, templates): (_, _, _, _, _, &[&str]) = match gpu.units {
            Some(MatrixUnits { tile, lanes }) => {
                let (columns, teams) = (tile_of(shape.outputs, 4 * tile), 4);
                let across = (columns / tile).min(2);
                let (m, n) = (if is_dense { 1 } else { (2 * columns / tile).min(4) }, columns / tile / across);
                let source = layer_source(gpu, shape).with(&[("M", m), ("N", n), ("E", n * tile * tile / 4 / lanes)]);
                (
                    source,
                    teams / across * m * tile,
                    columns,
                    4 * tile,
                    teams * lanes,
                    templates!("product", "product_f16"),
                )
            }
            None => {
                let (columns, m) = (tile_of(shape.outputs, 64), if is_dense { 2 } else { 8 });
                let source = layer_source(gpu, shape).with(&[("M", m)]);
                (source, 16 * m, columns, 32, 4 * columns, templates!("product", "product_f32"))
            }
        };
        let (depth, halo) = (shape.inputs.min(depth), if shape.taps > 1 { shape.stride + 1 } else { 0 });
        let source = source.with(&[
            ("ROWS", rows),
            ("COLUMNS", columns),
            ("DEPTH", depth),
            ("THREADS", threads),
            ("I", ((rows + 2 * halo) * depth / 4).div_ceil(threads)),
            ("W", (depth * columns / 4).div_ceil(threads)),
            ("HAS_ADDEND", has_addend.into()),
            ("IS_RECTIFIED", (finish == Finish::BiasAndRectify).into()),
            ("IS_BACKWARD", (finish == Finish::Gate).into()),
        ]);
        let grid = Grid::ByPositions { items: shape.cells, each: rows, across: shape.outputs / columns };
        Self { pipeline: gpu.pipeline(source.expand(templates)), grid }
    }

    /// The kernel, and the number of parts that it leaves for the [`update`](Self::update).
    pub(super) fn gradient(gpu: &Gpu, shape: Shape, capacity: usize) -> (Self, usize) {
        let most = gpu.units.map_or(64, |units| 4 * units.tile);
        let (depth, columns, taps) = (tile_of(shape.inputs, most), tile_of(shape.outputs, most), shape.taps.min(3));
        let (source, rows, threads, templates): (_, _, _, &[&str]) = match gpu.units {
            Some(MatrixUnits { tile, lanes }) => {
                let [down, across] = [(depth / tile).min(2), (columns / tile).min(2)];
                let source =
                    layer_source(gpu, shape).with(&[("M", depth / tile / down), ("N", columns / tile / across)]);
                (source, 4 * tile, down * across * lanes, templates!("gradient", "gradient_f16"))
            }
            None => (layer_source(gpu, shape), 32, depth * columns / 16, templates!("gradient", "gradient_f32")),
        };
        let (tap_rows, tiles) = (shape.taps / taps, shape.inputs / depth * (shape.outputs / columns));
        let parts =
            (GRADIENT_GROUPS / (tap_rows * tiles)).min(capacity * shape.cells / (2 * rows)).clamp(1, MOST_PARTS);
        let source = source.with(&[
            ("ROWS", rows),
            ("COLUMNS", columns),
            ("DEPTH", depth),
            ("THREADS", threads),
            ("T", taps),
            ("I", ((rows + taps - 1) * depth / 4).div_ceil(threads)),
            ("E", (rows * columns / 4).div_ceil(threads)),
            ("PARTS", parts),
        ]);
        (Self { pipeline: gpu.pipeline(source.expand(templates)), grid: Grid::Fixed([tap_rows, tiles, parts]) }, parts)
    }

    pub(super) fn update(gpu: &Gpu, shape: Shape, parts: usize) -> Self {
        let source = layer_source(gpu, shape).with(&[("PARTS", parts), ("P", tile_of(parts, PARTS_AT_ONCE))]);
        let source = source.with_float("BETA_1", BETA_1).with_float("BETA_2", BETA_2).with_float("EPSILON", EPSILON);
        Self::for_parameters(gpu, source, shape, templates!("update"))
    }

    pub(super) fn average(gpu: &Gpu, shape: Shape) -> Self {
        Self::for_parameters(gpu, Source::default(), shape, templates!("average"))
    }

    fn for_parameters(gpu: &Gpu, source: Source, shape: Shape, templates: &[&str]) -> Self {
        let pipeline = gpu.pipeline(source.with(&[("THREADS", THREADS)]).expand(templates));
        Self { pipeline, grid: Grid::Fixed([shape.parameters().div_ceil(THREADS), 1, 1]) }
    }

    pub(super) fn paint(gpu: &Gpu, stride: usize) -> Self {
        Self::for_packets(gpu, stride, stride * stride * NARROWEST / 4, templates!("packet", "paint"))
    }

    pub(super) fn answer(gpu: &Gpu, stride: usize) -> Self {
        Self::for_packets(gpu, stride, 1, templates!("packet", "heads", "answer"))
    }

    pub(super) fn loss(gpu: &Gpu, stride: usize) -> Self {
        Self::for_packets(gpu, stride, 1, templates!("packet", "heads", "loss"))
    }

    fn for_packets(gpu: &Gpu, stride: usize, items: usize, templates: &[&str]) -> Self {
        let source = base_source(gpu).with(&[
            ("CELLS", stride * stride),
            ("STRIDE", stride),
            ("THREADS", THREADS),
            ("NARROWEST", NARROWEST),
            ("PIECE_WORDS", PIECE_WORDS),
            ("LAST_TERM", LAST_TERM),
            ("ROOT_SHIFT", ROOT_SHIFT),
        ]);
        Self {
            pipeline: gpu.pipeline(source.expand(templates)),
            grid: Grid::ByPositions { items, each: THREADS, across: 1 },
        }
    }
}

/// `SKEW` pads each staged row by 16 bytes, so that the rows of a tile lie in different banks of memory.
fn base_source(gpu: &Gpu) -> Source {
    let Some(MatrixUnits { tile, lanes }) = gpu.units else {
        return Source::new("alias Real = f32;\n".into()).with(&[("SKEW", 1)]).with_float("LARGEST", 1e38);
    };
    let header = format!(
        "enable f16;\nenable wgpu_cooperative_matrix;\nalias Real = f16;\nalias Left = coop_mat{tile}x{tile}<f16, A>;\n\
         alias Right = coop_mat{tile}x{tile}<f16, B>;\nalias Sums = coop_mat{tile}x{tile}<f32, C>;\n"
    );
    Source::new(header)
        .with(&[("SKEW", 2), ("TILE", tile), ("LANES", lanes)])
        .with_float("LARGEST", half::f16::MAX.into())
}

fn layer_source(gpu: &Gpu, Shape { cells, stride, taps, inputs, outputs }: Shape) -> Source {
    base_source(gpu).with(&[
        ("CELLS", cells),
        ("STRIDE", stride),
        ("TAPS", taps),
        ("INPUTS", inputs),
        ("OUTPUTS", outputs),
    ])
}
