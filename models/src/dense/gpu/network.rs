//! A network on a GPU, which gathers the requests of all threads into batches.
//!
//! A batch starts once it is full. It starts sooner only if someone waits for it, none is running, and those who got the
//! last answers have had a moment to ask again. No thread drives this: whoever first needs a batch does its waiting.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use damzero_search::{Evaluation, Evaluator, Request};

use super::kernels::Kernel;
use super::packet::{Packer, Packet};
use super::passes::{Forward, Workspace};
use super::plan::Plan;
use crate::Ticket;
use crate::dense::design::Design;
use crate::device::context::{Gpu, Reading, lock};
use crate::family::{Inference, Model};

/// About the time that the smallest batch takes.
const MOMENT: Duration = Duration::from_micros(200);

/// A network on a GPU. Its clones fill the same batches.
#[derive(Clone, Debug)]
pub(crate) struct SharedNetwork(Arc<GpuNetwork>);

#[derive(Debug)]
struct GpuNetwork {
    gpu: Arc<Gpu>,
    plan: Plan,
    packer: Packer,
    workspace: Workspace,
    forward: Forward,
    answer: Kernel,
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

#[derive(Debug, Default)]
struct Queue {
    open: Open,
    running: VecDeque<Arc<Batch>>,
    /// The claims on the last batch that no new one has followed, and until when they are waited for.
    expected: Option<(usize, Instant)>,
}

/// The batch that is being filled.
#[derive(Debug, Default)]
struct Open {
    batch: Arc<Batch>,
    packet: Packet,
    claims: usize,
}

#[derive(Debug, Default)]
struct Batch {
    /// Its reading and its number of claims, once it has started.
    started: OnceLock<(Mutex<Option<Reading>>, usize)>,
    /// They are empty if the GPU has failed.
    answers: OnceLock<Vec<f32>>,
}

/// The right to the answers of some requests that share a batch.
#[derive(Debug)]
struct Claim {
    batch: Arc<Batch>,
    first_answer: usize,
}

impl SharedNetwork {
    pub(crate) fn new(gpu: &Arc<Gpu>, design: &dyn Design, model: Model<'_>) -> Self {
        Self(Arc::new(GpuNetwork::new(gpu, design, model)))
    }
}

impl Evaluator for SharedNetwork {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        let requests = &mut [request];
        self.0.collect(&self.0.submit(requests), requests)[0]
    }

    fn shared_batch(&self) -> Option<usize> {
        Some(self.0.batch_size())
    }

    fn failure(&self) -> Option<String> {
        self.0.gpu.failure()
    }
}

impl Inference for SharedNetwork {
    fn share(&self) -> Box<dyn Inference> {
        Box::new(self.clone())
    }

    fn batch_size(&self) -> u32 {
        self.0.batch_size() as u32
    }

    fn submit(&self, requests: &[Request<'_>]) -> Ticket {
        Ticket(Some(Box::new(self.0.submit(requests))))
    }

    fn collect(&mut self, ticket: Ticket, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let claims = ticket.0.and_then(|claims| claims.downcast::<Vec<Claim>>().ok());
        self.0.collect(&claims.unwrap_or_default(), requests)
    }
}

impl GpuNetwork {
    fn new(gpu: &Arc<Gpu>, design: &dyn Design, Model { board, architecture, weights }: Model<'_>) -> Self {
        let plan = Plan::new(design, architecture, board);
        let mut workspace = Workspace::new(gpu, gpu.batch_size(architecture));
        let weights: Vec<_> = plan.layers.iter().map(|layer| gpu.upload_reals(&layer.pack(weights))).collect();
        Self {
            gpu: gpu.clone(),
            packer: Packer::new(board),
            forward: Forward::new(&plan, &weights, &mut workspace, false),
            answer: Kernel::answer(gpu, plan.stride),
            plan,
            workspace,
            queue: Mutex::default(),
            has_changed: Condvar::new(),
        }
    }

    fn batch_size(&self) -> usize {
        self.workspace.capacity
    }

    fn submit(&self, requests: &[Request<'_>]) -> Vec<Claim> {
        requests.chunks(self.batch_size()).map(|part| self.join(part)).collect()
    }

    /// If the GPU has failed, every number is zero.
    fn collect(&self, claims: &[Claim], requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let mut evaluations = Vec::with_capacity(requests.len());
        for (claim, part) in claims.iter().zip(requests.chunks_mut(self.batch_size())) {
            let mut answers = self.answers(&claim.batch).iter().skip(claim.first_answer);
            let mut next = || answers.next().copied().unwrap_or_default();
            for request in part {
                evaluations.push(Evaluation { value: next(), draw: next() });
                for index in 0..request.moves.len() {
                    let logit = next();
                    request.logits.get_mut(index).into_iter().for_each(|place| *place = logit);
                }
            }
        }
        evaluations
    }

    fn join(&self, requests: &[Request<'_>]) -> Claim {
        let mut packet = Packet::default();
        requests.iter().for_each(|request| self.packer.add_request(&mut packet, request.position, request.moves));
        let mut queue = lock(&self.queue);
        let room = |queue: &Queue| self.batch_size() - queue.open.packet.positions();
        let too_full = (room(&queue) < requests.len()).then(|| queue.close());
        let claim = Claim { batch: queue.open.batch.clone(), first_answer: queue.open.packet.answers() };
        queue.open.packet.append(&packet);
        queue.open.claims += 1;
        let was_expecting = queue.expected.is_some();
        queue.expected = queue.expected.filter(|expected| expected.0 > 1).map(|(claims, until)| (claims - 1, until));
        let is_last_expected = was_expecting && queue.expected.is_none();
        let full = (room(&queue) == 0).then(|| queue.close());
        drop(queue);
        if is_last_expected || too_full.is_some() || full.is_some() {
            self.has_changed.notify_all();
        }
        too_full.into_iter().chain(full).for_each(|open| self.start(open));
        claim
    }

    fn answers<'a>(&self, batch: &'a Arc<Batch>) -> &'a [f32] {
        batch.answers.get_or_init(|| {
            self.see_closed(batch);
            let (reading, claims) = batch.started.wait();
            let answers = lock(reading).take().and_then(|reading| self.gpu.wait(reading));
            let mut queue = lock(&self.queue);
            queue.running.retain(|other| !Arc::ptr_eq(other, batch));
            queue.expected = Some((*claims, Instant::now() + MOMENT));
            answers.unwrap_or_default()
        })
    }

    /// Returns once the batch takes no more requests.
    fn see_closed(&self, batch: &Arc<Batch>) {
        let mut queue = lock(&self.queue);
        while Arc::ptr_eq(&queue.open.batch, batch) {
            if let Some(oldest) = queue.running.front().cloned() {
                drop(queue);
                self.answers(&oldest);
                queue = lock(&self.queue);
            } else if let Some(left) =
                queue.expected.and_then(|(_, until)| until.checked_duration_since(Instant::now()))
            {
                queue = self.has_changed.wait_timeout(queue, left).unwrap_or_else(PoisonError::into_inner).0;
            } else {
                let open = queue.close();
                drop(queue);
                return self.start(open);
            }
        }
    }

    fn start(&self, Open { batch, packet, claims }: Open) {
        let reading = self.gpu.failure().is_none().then(|| self.run(&packet));
        batch.started.get_or_init(|| (Mutex::new(reading), claims));
    }

    fn run(&self, packet: &Packet) -> Reading {
        let Self { gpu, plan, forward, .. } = self;
        let (mut commands, answers, positions) = (gpu.commands(), gpu.buffer(4 * packet.answers()), packet.positions());
        let mut pass = commands.begin_compute_pass(&Default::default());
        let sent = forward.record(gpu, &mut pass, packet);
        let buffers = [&sent, forward.activation(plan.heads.moves), forward.activation(plan.heads.value), &answers];
        self.answer.bind(gpu, &buffers.map(Some)).record(&mut pass, positions, &[positions as u32, 0, 0]);
        drop(pass);
        gpu.count(|traffic| traffic.room += self.batch_size() as u64);
        gpu.submit_and_read(commands, &[&answers])
    }
}

impl Queue {
    fn close(&mut self) -> Open {
        self.running.push_back(self.open.batch.clone());
        std::mem::take(&mut self.open)
    }
}
