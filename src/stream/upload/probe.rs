//! Detects a lost device.
//!
//! Bevy keeps the main world running on a lost device, where accessing mapped memory panics. wgpu
//! cannot be asked directly, but `write_buffer_with` then returns `None`.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::render::renderer::{RenderDevice, RenderQueue};
use wgpu::{Buffer, BufferSize, BufferUsages, QueueWriteBufferView};

use super::buffers::create_buffer;

const WORD: BufferSize = BufferSize::new(wgpu::COPY_BUFFER_ALIGNMENT).unwrap();

#[derive(Clone)]
pub(in crate::stream) struct DeviceProbe {
    queue: RenderQueue,
    canary: Buffer,
    /// Kept until extraction, since dropping one blocks while the render thread is submitting.
    views: Arc<Mutex<Vec<QueueWriteBufferView>>>,
}

impl DeviceProbe {
    pub fn new(device: &RenderDevice, queue: &RenderQueue) -> Self {
        let device = device.wgpu_device();
        let canary = create_buffer(device, "stream canary", WORD.get(), BufferUsages::COPY_DST);
        Self { queue: queue.clone(), canary, views: Arc::default() }
    }

    pub fn device_is_alive(&self) -> bool {
        let view = self.queue.write_buffer_with(&self.canary, 0, WORD);
        view.map(|view| self.views.lock().unwrap_or_else(PoisonError::into_inner).push(view))
            .is_some()
    }

    /// Call this during extraction, while the render thread is stopped.
    pub fn drop_views(&self) {
        self.views.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
