//! Moving a learner's parameters to a GPU and back.

use super::{Learner, Parameter};
use crate::gpu::GpuLearner;
use crate::{Device, Weights};

impl Learner {
    pub(super) fn move_to(&mut self, device: &Device) -> Result<(), String> {
        if let Some(old) = self.gpu.take() {
            self.head = self.read_from(&old);
            old.gpu.failure().map_or(Ok(()), Err)?;
        }
        let place = device.gpu.as_ref().zip(self.architecture.kind.design());
        self.gpu =
            place.map(|(gpu, design)| GpuLearner::new(gpu, design, &self.rules, &self.architecture, &self.parts()));
        Ok(())
    }

    pub(super) fn read_from(&self, gpu: &GpuLearner) -> Vec<Parameter> {
        let mut parts = self.parts();
        gpu.read(&mut parts);
        self.head.iter().filter_map(|stale| Parameter::take(stale.name.clone(), &mut parts)).collect()
    }

    fn parts(&self) -> [Weights; 4] {
        let part = |part: usize| self.head.iter().map(|own| (own.name.clone(), own.arrays()[part].clone())).collect();
        std::array::from_fn(part)
    }
}
