//! Leaves the indices on the GPU when a page's batches all have the same ones, frame after frame.
//!
//! That is the usual case, as with leaves or particles, and indices are a quarter of its bytes.

use std::ops::Range;

use super::counts::Counts;

/// Longer lists are not worth keeping a copy of.
const MAX_PATTERN: usize = 4096;

/// The run of batches with identical indices at the start of a page.
#[derive(Default)]
pub(super) struct IndexPattern {
    /// One batch's vertex count and indices.
    vertices: usize,
    pattern: Vec<u32>,
    /// The batches in this frame's run, and those whose indices the GPU has.
    count: usize,
    resident: usize,
}

impl IndexPattern {
    /// Whether these indices are the pattern's, and so are known to be in range.
    #[inline]
    pub fn is_pattern(&self, vertices: usize, indices: &[u32]) -> bool {
        self.vertices == vertices && self.pattern == indices
    }

    /// Adds a batch to the run, if it matches and follows it directly. `used` is the page's fill.
    #[inline]
    pub fn extend(
        &mut self,
        used: Counts,
        vertices: usize,
        indices: &[u32],
        is_pattern: bool,
    ) -> bool {
        if used == Counts::default() && !is_pattern && indices.len() <= MAX_PATTERN {
            (self.vertices, self.count, self.resident) = (vertices, 0, 0);
            indices.clone_into(&mut self.pattern);
        } else if !is_pattern || used != self.size(self.count) {
            return false;
        }
        self.count += 1;
        true
    }

    /// Call this when the page's index buffer is replaced.
    pub fn invalidate(&mut self) {
        self.resident = 0;
    }

    /// Ends the frame, and returns the batches of the run whose indices must be uploaded.
    pub fn close(&mut self, used: Counts) -> Range<usize> {
        let count = std::mem::take(&mut self.count);
        let missing = self.resident.min(count)..count;
        // Other batches after the run have overwritten what lay there.
        self.resident = if used == self.size(count) { self.resident.max(count) } else { count };
        missing
    }

    /// The vertices and indices in this many batches of the run.
    #[inline]
    pub fn size(&self, batches: usize) -> Counts {
        Counts { vertices: batches * self.vertices, indices: batches * self.pattern.len() }
    }

    /// Appends the indices of one batch of the run.
    pub fn write(&self, batch: usize, indices: &mut Vec<u32>) {
        let first = (batch * self.vertices) as u32;
        indices.extend(self.pattern.iter().map(|index| first + index));
    }
}
