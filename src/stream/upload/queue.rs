//! Copies a frame's bytes into the staging ring, and queues the ops that move them on.

use std::{mem::take, ops::Range};

use bevy::{
    diagnostic::Diagnostics,
    platform::time::Instant,
    prelude::*,
    render::renderer::{RenderAdapter, RenderDevice, RenderQueue},
};
use wgpu::{DownlevelFlags, WriteOnly};

use super::{
    ops::{BufferRange, Op, PageDraw, Target, TextureRegion, UploadFrame},
    pack::{Packed, RawSlice},
    probe::DeviceProbe,
    ring::{CHUNK_BYTES, Ring, Staged},
    stats::{CPU_TIME, StreamStats, UPLOADED_BYTES},
};

const CACHE_LINE: usize = 64;

/// On Direct3D 12, wgpu copies to a texture through a new buffer without this alignment.
pub(in crate::stream) const PLACEMENT_ALIGNMENT: usize = 512;

/// Collects the current [`UploadFrame`].
#[derive(Resource, Default)]
pub(in crate::stream) struct Uploads {
    /// `None` without a renderer, when edits reach the CPU's copy alone.
    ring: Option<Ring>,
    /// WebGL2 cannot copy between an index buffer and any other.
    pub copies_indices: bool,
    frame: UploadFrame,
    /// Set once this frame's batches are final. A later write would corrupt what is drawn.
    pub pages_closed: bool,
    /// The counters of this frame so far.
    pub stats: StreamStats,
    /// From the render world, a frame late.
    pub resident_bytes: u64,
}

impl Uploads {
    /// The device's limits, or wgpu's defaults if there is no device.
    pub fn limits(&self) -> &wgpu::Limits {
        const DEFAULTS: &wgpu::Limits = &wgpu::Limits::defaults();
        self.ring.as_ref().map_or(DEFAULTS, |ring| &ring.limits)
    }

    /// Makes the next write check for a lost device. Every system that writes calls this first.
    pub fn recheck_device(&mut self) {
        if let Some(ring) = &mut self.ring {
            ring.device_checked = false;
        }
    }

    /// Drops this frame's writes to a mesh so far, which Bevy is about to upload whole.
    pub fn cancel_writes(&mut self, mesh: AssetId<Mesh>) {
        self.frame.ops.retain(|op| op.written_mesh() != Some(mesh));
    }

    pub fn push(&mut self, op: Op) {
        if self.ring.is_some() {
            self.frame.ops.push(op);
        }
    }

    pub fn probe(&self) -> Option<DeviceProbe> {
        self.ring.as_ref().map(|ring| ring.probe.clone())
    }

    /// Records what to draw of each page of batches in this frame.
    pub fn close_pages(&mut self, pages: impl Iterator<Item = PageDraw>) {
        if self.ring.is_some() {
            self.frame.pages.extend(pages);
            self.pages_closed = true;
        }
    }

    /// Counts bytes that reach the GPU without passing through the ring.
    pub fn count(&mut self, bytes: usize) {
        self.stats.by_stream.vertices += bytes as u64;
    }

    /// Uploads these elements of `source` to `target`, `shift` elements further on.
    pub fn write(&mut self, source: &Packed, elements: Range<usize>, target: Target, shift: usize) {
        self.write_and_visit(source, elements, target, shift, |_| {});
    }

    /// As [`write`](Self::write), and calls `visit` on each run of elements while it is in the
    /// cache. False if there is no device, and so some were not visited.
    pub fn write_and_visit(
        &mut self,
        source: &Packed,
        elements: Range<usize>,
        target: Target,
        shift: usize,
        visit: impl Fn(Range<usize>) + Sync,
    ) -> bool {
        let stride = source.stride();
        // On a cache line, so that write-combined memory is flushed in whole lines. A piece smaller
        // than one is packed as closely as mapping allows.
        let alignment = if elements.len() * stride < CACHE_LINE {
            wgpu::MAP_ALIGNMENT as usize
        } else {
            CACHE_LINE
        };
        let fill = |elements: Range<usize>, out: WriteOnly<[u8]>| {
            source.write(elements.clone(), out);
            visit(elements);
        };
        let staged = self.stage(elements.clone(), stride, alignment, fill, |from, elements| {
            let [start, end] =
                [elements.start, elements.end].map(|element| ((element + shift) * stride) as u64);
            Op::Write { from, to: BufferRange { target, bytes: start..end } }
        });
        *self.stats.by_stream.of(target) += staged * stride as u64;
        staged == elements.len() as u64
    }

    /// Uploads a region of a mip level, whose rows of `width` texels are in `level`.
    pub fn write_image(&mut self, level: RawSlice, width: usize, region: TextureRegion) {
        let URect { min, max } = region.rect;
        let (left, row_bytes) = (min.x as usize, region.rect.width() as usize * level.size);
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let fill = |rows: Range<usize>, mut out: WriteOnly<[u8]>| {
            for (index, row) in rows.enumerate() {
                let texels = &level.bytes[(row * width + left) * level.size..][..row_bytes];
                out.slice(index * pitch..index * pitch + row_bytes).copy_from_slice(texels);
            }
        };
        let rows = min.y as usize..max.y as usize;
        let staged = self.stage(rows, pitch, PLACEMENT_ALIGNMENT, fill, |from, rows| {
            let rect = URect::new(min.x, rows.start as u32, max.x, rows.end as u32);
            Op::WriteImage { from, row_pitch: pitch as u32, to: TextureRegion { rect, ..region } }
        });
        self.stats.by_stream.images += staged * row_bytes as u64;
    }

    /// Calls `fill` to write the elements into the ring, and queues an `op` for each chunk used.
    /// Returns how many were written, which is all of them unless there is no device.
    fn stage(
        &mut self,
        elements: Range<usize>,
        stride: usize,
        alignment: usize,
        fill: impl Fn(Range<usize>, WriteOnly<[u8]>) + Sync,
        op: impl Fn(Staged, Range<usize>) -> Op,
    ) -> u64 {
        let Some(ring) = &mut self.ring else { return 0 };
        let (start, mut next) = (Instant::now(), elements.start);
        while let Some((staged, done)) = ring.append(next..elements.end, stride, alignment, &fill) {
            next = done.end;
            self.frame.ops.push(op(staged, done));
        }
        self.stats.staging_time += start.elapsed();
        (next - elements.start) as u64
    }

    /// Ends the frame. Whatever is still in `frame` was never run, and is dropped.
    pub fn end_frame(&mut self, frame: &mut UploadFrame) {
        frame.ops.clear();
        frame.chunks.clear();
        frame.pages.clear();
        self.pages_closed = false;
        std::mem::swap(&mut self.frame, frame);
        if let Some(ring) = &mut self.ring {
            ring.end_frame(&mut frame.chunks);
        }
    }
}

/// Makes a ring for the current device, if there is one.
pub(in crate::stream) fn start_ring(world: &mut World) {
    let gpu = world.get_resource::<RenderDevice>().zip(world.get_resource::<RenderQueue>());
    let ring = gpu.map(|(device, queue)| Ring::new(device, queue));
    let flags =
        world.get_resource::<RenderAdapter>().map(|it| it.get_downlevel_capabilities().flags);
    let copies_indices =
        flags.is_none_or(|it| it.contains(DownlevelFlags::UNRESTRICTED_INDEX_BUFFER));
    world.insert_resource(Uploads { ring, copies_indices, ..default() });
}

pub(super) fn report(
    mut uploads: ResMut<Uploads>,
    mut stats: ResMut<StreamStats>,
    mut diagnostics: Diagnostics,
) {
    let (chunks, free) = uploads.ring.as_ref().map_or((0, 0), Ring::chunk_counts);
    *stats = take(&mut uploads.stats);
    stats.uploaded_bytes = stats.by_stream.named().iter().map(|(_, bytes)| bytes).sum();
    stats.staging_bytes = (chunks * CHUNK_BYTES) as u64;
    (stats.chunks, stats.busy_chunks) = (chunks, chunks.saturating_sub(free));
    stats.resident_bytes = uploads.resident_bytes;
    diagnostics.add_measurement(&UPLOADED_BYTES, || stats.uploaded_bytes as f64);
    diagnostics.add_measurement(&CPU_TIME, || stats.staging_time.as_secs_f64() * 1e3);
}
