//! Reads a buffer back without waiting for the GPU.

use std::{
    marker::PhantomData,
    ops::Range,
    sync::{Arc, OnceLock},
};

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, MapMode};

use super::{buffers::create_buffer, probe::DeviceProbe};
use crate::stream::StreamError;

/// Where `count` values lie in the bytes that are read.
#[derive(Clone, Copy)]
pub(in crate::stream) struct ReadbackLayout {
    pub skip: usize,
    pub stride: usize,
    pub count: usize,
}

/// Values on their way back from the GPU. Keep it, and [`poll`](Self::poll) it each frame.
#[must_use]
pub struct StreamReadback<T> {
    /// Also held by the [`ReadbackSender`], until that is answered or dropped.
    mapped: Arc<OnceLock<Buffer>>,
    probe: Option<DeviceProbe>,
    layout: ReadbackLayout,
    values: PhantomData<fn() -> T>,
}

impl<T: Pod> StreamReadback<T> {
    pub(in crate::stream) fn new(
        probe: Option<DeviceProbe>,
        layout: ReadbackLayout,
    ) -> (Self, ReadbackSender) {
        let mapped = Arc::new(OnceLock::new());
        let sender = ReadbackSender(mapped.clone());
        (Self { mapped, probe, layout, values: PhantomData }, sender)
    }

    /// The values once they have arrived, usually two or three frames on. It never waits.
    pub fn poll(&self) -> Option<Result<Vec<T>, StreamError>> {
        let ReadbackLayout { skip, stride, count } = self.layout;
        if count == 0 {
            return Some(Ok(Vec::new()));
        }
        if Arc::strong_count(&self.mapped) > 1 {
            return None;
        }
        let alive = |_: &&Buffer| self.probe.as_ref().is_some_and(DeviceProbe::device_is_alive);
        let Some(Ok(bytes)) = self.mapped.get().filter(alive).map(|it| it.get_mapped_range(..))
        else {
            return Some(Err(StreamError::Unreadable));
        };
        let value = |element: &[u8]| bytemuck::pod_read_unaligned(&element[..size_of::<T>()]);
        Some(Ok(bytes[skip..].chunks(stride).take(count).map(value).collect()))
    }
}

/// The render world's end of a [`StreamReadback`]. Dropping it fails the read.
pub(in crate::stream) struct ReadbackSender(Arc<OnceLock<Buffer>>);

impl ReadbackSender {
    pub fn send(
        self,
        device: &Device,
        encoder: &mut CommandEncoder,
        source: &Buffer,
        bytes: Range<u64>,
    ) {
        let size = bytes.end - bytes.start;
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = create_buffer(device, "stream readback", size, usage);
        encoder.copy_buffer_to_buffer(source, bytes.start, &buffer, 0, size);
        encoder.map_buffer_on_submit(&buffer.clone(), MapMode::Read, .., move |mapped| {
            if mapped.is_ok() {
                self.0.get_or_init(|| buffer);
            }
        });
    }
}
