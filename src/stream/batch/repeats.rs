//! Leaves the indices on the GPU when a page's batches all have the same ones, frame after frame.
//!
//! That is the usual case, as with leaves or particles, and indices are a quarter of its bytes.

use std::ops::Range;

use super::counts::Counts;

/// Longer lists are not worth keeping a copy of.
const MAX_PATTERN: usize = 4096;

/// The run of like batches at the start of a page.
#[derive(Default)]
pub(super) struct Repeats {
    /// One batch's vertex count and indices.
    vertices: usize,
    pattern: Vec<u32>,
    /// The batches in this frame's run, and those whose indices the GPU has.
    count: usize,
    resident: usize,
}

impl Repeats {
    /// Whether these indices are the pattern's, and so are known to be in range.
    #[inline]
    pub fn is_pattern(&self, vertices: usize, indices: &[u32]) -> bool {
        self.vertices == vertices && self.pattern == indices
    }

    /// Adds a batch to the run if it can, in a page of which so much is `used`.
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
        } else if !is_pattern || used != self.extent(self.count) {
            return false;
        }
        self.count += 1;
        true
    }

    /// The GPU's indices are gone.
    pub fn forget(&mut self) {
        self.resident = 0;
    }

    /// Ends a frame in which so much of the page was `used`, and says which batches the GPU lacks.
    pub fn close(&mut self, used: Counts) -> Range<usize> {
        let count = std::mem::take(&mut self.count);
        let missing = self.resident.min(count)..count;
        // Other batches after the run have overwritten what lay there.
        self.resident = if used == self.extent(count) { self.resident.max(count) } else { count };
        missing
    }

    /// The room that so many batches of the run take.
    #[inline]
    pub fn extent(&self, batches: usize) -> Counts {
        Counts { vertices: batches * self.vertices, indices: batches * self.pattern.len() }
    }

    /// Appends the indices of one batch of the run.
    pub fn write(&self, batch: usize, indices: &mut Vec<u32>) {
        let first = (batch * self.vertices) as u32;
        indices.extend(self.pattern.iter().map(|index| first + index));
    }
}
