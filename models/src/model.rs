//! What a network must provide, and any network behind one type.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{self, Tensor};
use damzero_env::{Board, Position, Random};
use rand::Rng;

use crate::features::Features;
use crate::weights::Checked;
use crate::{Architecture, Array, Batch, Device, Weights};

/// What a network says about a batch.
#[derive(Debug)]
pub struct Output {
    /// `[positions, columns]`: the logits of each position's moves in their order, and then zeros.
    pub policy: Tensor<2>,
    /// `[positions, 3]`: the logits of a win, a draw and a loss.
    pub value: Tensor<2>,
}

/// A network. Its parameters are stored under the paths of their fields, without any field that is named `layers`.
pub(crate) trait Net: Module + Sync + 'static {
    /// The samples that one thread takes of a training batch.
    const SHARD: usize = 16;

    /// Checks the settings apart from `hidden`, with messages that start with the key.
    fn check(architecture: &Architecture) -> Result<(), String>;

    fn new(architecture: &Architecture, board: Board, device: &tensor::Device) -> Self;

    fn forward(&self, batch: &Batch) -> Output;

    /// What training calls. It may add the loss of further heads, summed over the batch.
    fn forward_with_loss(&self, batch: &Batch) -> (Output, Option<Tensor<1>>) {
        (self.forward(batch), None)
    }

    /// What the learning rate is multiplied by for the parameter of this name.
    fn rate_factor(&self, _name: &str) -> f32 {
        1.0
    }
}

/// The functions of a [`Net`] that need no value of it.
pub(crate) struct Design {
    pub(crate) check: fn(&Architecture) -> Result<(), String>,
    new: fn(&Architecture, Board, &tensor::Device) -> Box<dyn AnyNet>,
    shard: usize,
}

impl Design {
    pub(crate) fn of<N: Net>() -> Self {
        Self { check: N::check, new: |shape, board, device| Box::new(N::new(shape, board, device)), shard: N::SHARD }
    }
}

/// A `Module` cannot be a trait object, so this stands for one.
trait AnyNet: Debug + Send + Sync {
    fn forward(&self, batch: &Batch) -> (Output, Option<Tensor<1>>);
    fn rate_factor(&self, name: &str) -> f32;
    fn list(&self, lister: &mut Lister);
    fn loaded(&self, loader: &mut Loader<'_>) -> Box<dyn AnyNet>;
}

impl<N: Net> AnyNet for N {
    fn forward(&self, batch: &Batch) -> (Output, Option<Tensor<1>>) {
        if batch.notes.is_empty() { (Net::forward(self, batch), None) } else { self.forward_with_loss(batch) }
    }

    fn rate_factor(&self, name: &str) -> f32 {
        Net::rate_factor(self, name)
    }

    fn list(&self, lister: &mut Lister) {
        self.visit(lister);
    }

    fn loaded(&self, loader: &mut Loader<'_>) -> Box<dyn AnyNet> {
        Box::new(self.clone().map(loader))
    }
}

/// Collects the name and the shape of each parameter. Values are drawn only when they are read, so that is a choice.
#[derive(Default)]
struct Lister {
    path: Vec<String>,
    shapes: Vec<(String, Vec<usize>)>,
    values: Option<Vec<Vec<f32>>>,
}

impl ModuleVisitor for Lister {
    fn enter_module(&mut self, name: &str, container: &str) {
        assert!(!container.ends_with(":BatchNorm"), "the learner keeps no running statistics: use another norm");
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        let fields: Vec<&str> = self.path.iter().map(String::as_str).filter(|&field| field != "layers").collect();
        self.shapes.push((fields.join("."), parameter.lazy_shape().to_vec()));
        if let Some(values) = &mut self.values {
            values.push(Device::download(parameter.val()));
        }
    }
}

/// Replaces each parameter by the next matrix.
struct Loader<'a>(std::slice::Iter<'a, Tensor<2>>);

impl ModuleMapper for Loader<'_> {
    fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let matrix = self.0.next().expect("there is a matrix for each parameter");
        let value = match (matrix as &dyn std::any::Any).downcast_ref::<Tensor<D>>() {
            Some(same) => same.clone(),
            None => matrix.clone().reshape(parameter.lazy_shape()),
        };
        Param::initialized(parameter.id, value)
    }
}

/// A network of any kind, on a device.
#[derive(Debug)]
pub struct Model {
    net: Box<dyn AnyNet>,
    shapes: Arc<[(String, Vec<usize>)]>,
    /// The samples that one thread takes of a training batch.
    pub shard: usize,
    empty_batch: Batch,
}

impl Model {
    /// The network of a valid architecture that is not Python's. Give it its numbers with
    /// [`with_parameters`](Self::with_parameters).
    pub fn new(architecture: &Architecture, board: Board, device: &Device) -> Self {
        let design = architecture.kind.design();
        let net = (design.new)(architecture, board, device.burn());
        let mut lister = Lister::default();
        net.list(&mut lister);
        let empty_batch = Batch::new(board, Arc::new(Features::of(board, architecture)), device.clone());
        Self { net, shapes: lister.shapes.into(), shard: design.shard, empty_batch }
    }

    /// The network with these weights, in the precision in which the device plays.
    pub(crate) fn for_play(Checked { board, architecture, weights }: Checked<'_>, device: &Device) -> Self {
        let mut model = Self::new(architecture, board, device);
        model.empty_batch.precision = device.precision();
        let matrices = model.matrices(weights, device).into_iter().map(|matrix| matrix.cast(device.precision()));
        model.with_parameters(&matrices.collect::<Vec<_>>())
    }

    /// The name and the shape of each parameter.
    pub fn shapes(&self) -> &[(String, Vec<usize>)] {
        &self.shapes
    }

    /// Weights that fit it, in the order of its [`shapes`](Self::shapes). Each array keeps its first dimension as the
    /// rows of a matrix, so that one type serves all ranks.
    pub fn matrices(&self, weights: &Weights, device: &Device) -> Vec<Tensor<2>> {
        let matrix =
            |Array { shape, values }: &Array| device.upload(values.clone(), [shape[0], values.len() / shape[0]]);
        self.shapes.iter().map(|(name, _)| matrix(&weights[name])).collect()
    }

    /// The same network with these [`matrices`](Self::matrices). Gradients flow back to them.
    #[must_use]
    pub fn with_parameters(&self, matrices: &[Tensor<2>]) -> Self {
        let net = self.net.loaded(&mut Loader(matrices.iter()));
        Self { net, shapes: self.shapes.clone(), shard: self.shard, empty_batch: self.batch() }
    }

    /// An empty batch for [`forward`](Self::forward).
    pub fn batch(&self) -> Batch {
        self.empty_batch.clone()
    }

    /// The network's answers. Columns without a move have a chance of zero.
    pub fn forward(&self, batch: &Batch) -> Output {
        self.forward_with_loss(batch).0
    }

    /// As [`forward`](Self::forward), with the loss of any further heads if the batch has notes.
    pub fn forward_with_loss(&self, batch: &Batch) -> (Output, Option<Tensor<1>>) {
        let (Output { policy, value }, loss) = self.net.forward(batch);
        (Output { policy: policy + batch.padding(), value }, loss)
    }

    /// The value head that judges a position. A batch is quickest when it is sorted by this.
    pub fn phase(&self, position: &Position) -> usize {
        self.empty_batch.features.phase(position)
    }

    /// What the learning rate is multiplied by for the parameter of this name.
    pub fn rate_factor(&self, name: &str) -> f32 {
        self.net.rate_factor(name)
    }
}

impl Architecture {
    /// Weights to start training from, as the network's layers draw them.
    pub fn initial_weights(&self, board: Board, random: &mut Random) -> Weights {
        if self.is_python() {
            return Weights::new();
        }
        // burn has one generator for the whole process, and several runs may begin at once.
        static GENERATOR: Mutex<()> = Mutex::new(());
        let _turn = GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
        let cpu = Device::default();
        cpu.burn().seed(random.next_u64());
        let mut lister = Lister { values: Some(Vec::new()), ..Lister::default() };
        (self.kind.design().new)(self, board, cpu.burn()).list(&mut lister);
        let arrays = lister.shapes.into_iter().zip(lister.values.unwrap_or_default());
        arrays.map(|((name, shape), values)| (name, Array { shape, values })).collect()
    }
}
