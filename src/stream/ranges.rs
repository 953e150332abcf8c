//! Index ranges: checking a caller's, and merging the dirty ones.

use std::ops::{Bound, Range, RangeBounds};

use super::StreamError;

/// `bounds` as a range within `0..len`.
pub(super) fn resolve(
    bounds: &impl RangeBounds<usize>,
    len: usize,
) -> Result<Range<usize>, StreamError> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match bounds.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(StreamError::OutOfBounds { range: start..end, len });
    }
    Ok(start..end)
}

/// A union of ranges. Inserting takes amortised logarithmic time, and constant time in order.
#[derive(Debug, Default)]
pub(super) struct RangeSet(Vec<Range<usize>>);

impl RangeSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_only(&self, range: &Range<usize>) -> bool {
        self.0 == std::slice::from_ref(range)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn insert(&mut self, range: Range<usize>) {
        if range.is_empty() || self.0.last_mut().is_some_and(|last| absorb(last, &range)) {
            return;
        }
        // Merging before growing bounds the memory of a set that is never drained.
        if self.0.len() == self.0.capacity() {
            self.merge();
            self.0.reserve(self.0.len());
        }
        self.0.push(range);
    }

    /// Empties the set, in order and with no two ranges touching. What lies past `len` is left out.
    pub fn drain(&mut self, len: usize) -> impl Iterator<Item = Range<usize>> {
        self.merge();
        self.0
            .drain(..)
            .map(move |range| range.start..range.end.min(len))
            .filter(|range| !range.is_empty())
    }

    fn merge(&mut self) {
        self.0.sort_unstable_by_key(|range| range.start);
        self.0.dedup_by(|next, kept| absorb(kept, next));
    }
}

/// Extends `kept` over `other` if they touch.
fn absorb(kept: &mut Range<usize>, other: &Range<usize>) -> bool {
    let touch = other.start <= kept.end && kept.start <= other.end;
    if touch {
        *kept = kept.start.min(other.start)..kept.end.max(other.end);
    }
    touch
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_set_drains_exactly_what_was_inserted(
            inserts in prop::collection::vec((0..300_usize, 0..12_usize), 0..60),
            len in 0..320_usize,
        ) {
            let (mut set, mut model) = (RangeSet::default(), [false; 320]);
            for (start, count) in inserts {
                set.insert(start..start + count);
                model[start..start + count].fill(true);
            }
            let ranges: Vec<_> = set.drain(len).collect();
            prop_assert!(ranges.windows(2).all(|pair| pair[0].end < pair[1].start));
            prop_assert!(ranges.into_iter().flatten().eq((0..len).filter(|&i| model[i])));
            prop_assert!(set.is_empty());
        }
    }

    #[test]
    fn a_set_that_is_never_drained_stops_growing() {
        let mut set = RangeSet::default();
        (0..100_000).for_each(|i| set.insert(i % 50 * 2..i % 50 * 2 + 1));
        assert!(set.0.capacity() <= 200);
    }
}
