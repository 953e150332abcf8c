//! Tells whether the device is still there.
//!
//! Bevy keeps the main world running on a lost device, where reaching mapped memory panics. wgpu has
//! no question for that, but `write_buffer_with` answers `None`.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::render::renderer::{RenderDevice, RenderQueue};
use wgpu::{Buffer, BufferSize, BufferUsages, QueueWriteBufferView};

use super::buffers::create_buffer;

const WORD: BufferSize = BufferSize::new(wgpu::COPY_BUFFER_ALIGNMENT).unwrap();

#[derive(Clone)]
pub(super) struct Probe {
    queue: RenderQueue,
    canary: Buffer,
    /// Dropping one would wait for any submission that the render thread is in the middle of.
    answers: Arc<Mutex<Vec<QueueWriteBufferView>>>,
}

impl Probe {
    pub fn new(device: &RenderDevice, queue: &RenderQueue) -> Self {
        let canary = create_buffer(
            device.wgpu_device(),
            "stream canary",
            WORD.get(),
            BufferUsages::COPY_DST,
        );
        Self { queue: queue.clone(), canary, answers: Arc::default() }
    }

    pub fn device_is_alive(&self) -> bool {
        let answer = self.queue.write_buffer_with(&self.canary, 0, WORD);
        answer
            .map(|view| self.answers.lock().unwrap_or_else(PoisonError::into_inner).push(view))
            .is_some()
    }

    /// For extraction, while the render thread is stopped.
    pub fn tidy(&self) {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
