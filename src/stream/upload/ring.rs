//! The staging ring: mapped buffers of one size, each reused once the GPU has copied from it.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use bevy::render::renderer::{RenderDevice, RenderQueue};
use wgpu::{Buffer, BufferUsages, CommandEncoder, MapMode, WriteOnly};

use super::{buffers::create_buffer, probe::DeviceProbe};
use crate::{parallel, stream::limits::IDLE_FRAMES};

pub(super) const CHUNK_BYTES: usize = 4 << 20;

/// Writes of `PARALLEL_BYTES` or more are shared between threads, in jobs of `JOB_BYTES`.
const PARALLEL_BYTES: usize = 1 << 20;
const JOB_BYTES: usize = 128 << 10;

type FreeList = Mutex<Vec<Chunk>>;

/// Where a write starts in its frame's chunks.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Staged {
    pub chunk: usize,
    pub offset: u64,
}

pub(in crate::stream) struct Chunk {
    pub buffer: Buffer,
    last_used: u64,
    /// Weak, so that a lost device's chunks are dropped. The weak count is the number of chunks.
    free_list: Weak<FreeList>,
}

impl Chunk {
    /// Maps the chunk again and returns it to the free list, once the GPU has run `encoder`.
    pub fn recycle(self, encoder: &CommandEncoder) {
        encoder.map_buffer_on_submit(&self.buffer.clone(), MapMode::Write, .., move |mapped| {
            if let (Ok(()), Some(free_list)) = (mapped, self.free_list.upgrade()) {
                free_list.lock().unwrap_or_else(PoisonError::into_inner).push(self);
            }
        });
    }
}

pub(super) struct Ring {
    device: wgpu::Device,
    pub limits: wgpu::Limits,
    pub probe: DeviceProbe,
    free: Arc<FreeList>,
    /// This frame's chunks. The cursor is in the last.
    open: Vec<Chunk>,
    cursor: usize,
    frame: u64,
    /// Cleared at the start of each system, as the render thread may have lost the device since.
    pub device_checked: bool,
}

impl Ring {
    pub fn new(device: &RenderDevice, queue: &RenderQueue) -> Self {
        let (probe, device) = (DeviceProbe::new(device, queue), device.wgpu_device().clone());
        Self {
            limits: device.limits(),
            device,
            probe,
            free: Arc::default(),
            open: Vec::new(),
            cursor: CHUNK_BYTES,
            frame: 0,
            device_checked: false,
        }
    }

    /// The number of chunks in all, and the number that are free.
    pub fn chunk_counts(&self) -> (usize, usize) {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner).len();
        (Arc::weak_count(&self.free), free)
    }

    /// Calls `fill` to write as many of the elements as fit in one chunk, and returns which.
    ///
    /// `None` if there are no elements or the device is lost. It never waits for the GPU.
    pub fn append(
        &mut self,
        elements: Range<usize>,
        stride: usize,
        alignment: usize,
        fill: &(impl Fn(Range<usize>, WriteOnly<[u8]>) + Sync),
    ) -> Option<(Staged, Range<usize>)> {
        if elements.is_empty() {
            return None;
        }
        self.cursor = self.cursor.next_multiple_of(alignment);
        if CHUNK_BYTES - self.cursor < stride {
            self.open_chunk();
        }
        self.device_checked = self.device_checked || self.probe.device_is_alive();
        if !self.device_checked {
            return None;
        }
        let (start, count) =
            (self.cursor, elements.len().min((CHUNK_BYTES - self.cursor) / stride));
        self.cursor = start + count * stride;

        // Strides are multiples of 4, and a mapped range must start on a multiple of 8.
        let per_job = (JOB_BYTES / stride).max(1).next_multiple_of(2);
        let buffer = &self.open.last()?.buffer;
        let jobs = (0..count).step_by(per_job);
        parallel::for_each(count * stride >= PARALLEL_BYTES, jobs, |first| {
            let last = count.min(first + per_job);
            let bytes = (start + first * stride) as u64..(start + last * stride) as u64;
            // Only a lost device unmaps an open chunk, and everything is then uploaded afresh.
            if let Ok(mut mapped) = buffer.get_mapped_range_mut(bytes) {
                fill(elements.start + first..elements.start + last, mapped.slice(..));
            }
        });
        let staged = Staged { chunk: self.open.len() - 1, offset: start as u64 };
        Some((staged, elements.start..elements.start + count))
    }

    fn open_chunk(&mut self) {
        // Last in, first out: that chunk is the likeliest to be cached, and surplus ones go idle.
        let recycled = self.free.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let buffer = recycled.map(|chunk| chunk.buffer).unwrap_or_else(|| {
            let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
            create_buffer(&self.device, "stream staging", CHUNK_BYTES as u64, usage)
        });
        let free_list = Arc::downgrade(&self.free);
        self.open.push(Chunk { buffer, last_used: self.frame, free_list });
        (self.cursor, self.device_checked) = (0, false);
    }

    /// Ends the frame, and gives up its chunks.
    pub fn end_frame(&mut self, chunks: &mut Vec<Chunk>) {
        self.probe.drop_views();
        chunks.append(&mut self.open);
        self.cursor = CHUNK_BYTES;
        self.frame += 1;
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        free.retain(|chunk| self.frame - chunk.last_used < IDLE_FRAMES);
    }
}
