//! The batches of one style, on their way into its pages.

use bevy::{asset::AssetHandleProvider, prelude::*};

use super::{
    BatchStyle, BatchVertex,
    page::{Counts, Page, PageWorld},
};
use crate::stream::upload::{PageDraw, Uploads};

/// A page takes no more batches past either of these. A larger batch has a page to itself.
const PAGE: Counts = Counts { vertices: 1 << 16, indices: 1 << 19 };

/// What is gathered before it goes to the ring: about 256 KiB, which is still in the cache then.
const GATHERED: Counts = Counts { vertices: 4096, indices: 1 << 15 };

#[derive(Default)]
pub(super) struct Group {
    pages: Vec<Page>,
    /// The page that is being filled.
    current: usize,
    /// What the current page is to get next.
    vertices: Vec<BatchVertex>,
    indices: Vec<u32>,
}

impl Group {
    #[inline(always)]
    pub fn push(
        &mut self,
        vertices: usize,
        indices: impl ExactSizeIterator<Item = u32>,
        handles: &AssetHandleProvider,
        uploads: &mut Uploads,
    ) -> &mut [BatchVertex] {
        let batch = Counts { vertices, indices: indices.len() };
        let used = self.pages.get(self.current).map(|page| page.used + self.gathered());
        let used = match used {
            Some(used) if (used + batch).is_within(PAGE) && self.gathered().is_within(GATHERED) => {
                used
            }
            _ => self.make_room(batch, handles, uploads),
        };
        uploads.batches += 1;
        self.indices.extend(indices.map(|index| index + used.vertices as u32));
        let start = self.vertices.len();
        self.vertices.resize(start + vertices, BatchVertex::default());
        &mut self.vertices[start..]
    }

    /// Moves on to a page that can take `batch`, and says how much of that is used.
    #[cold]
    fn make_room(
        &mut self,
        batch: Counts,
        handles: &AssetHandleProvider,
        uploads: &mut Uploads,
    ) -> Counts {
        self.flush(uploads);
        let is_full =
            |page: &Page| page.used != Counts::default() && !(page.used + batch).is_within(PAGE);
        self.current += usize::from(self.pages.get(self.current).is_some_and(is_full));
        if self.current == self.pages.len() {
            self.pages.push(Page::new(handles.reserve_handle().typed()));
        }
        self.pages[self.current].used
    }

    fn gathered(&self) -> Counts {
        Counts { vertices: self.vertices.len(), indices: self.indices.len() }
    }

    fn flush(&mut self, uploads: &mut Uploads) {
        if let Some(page) = self.pages.get_mut(self.current) {
            page.append(&self.vertices, &self.indices, uploads);
        }
        self.vertices.clear();
        self.indices.clear();
    }

    /// Ends the frame. False once the group has nothing left to keep.
    pub fn close(
        &mut self,
        style: &BatchStyle,
        uploads: &mut Uploads,
        world: &mut PageWorld,
    ) -> bool {
        self.flush(uploads);
        self.current = 0;
        self.pages.retain_mut(|page| page.close(style, world));
        // The largest batch lately fits in the largest page, so room past that is left from a spike.
        let largest =
            self.pages.iter().map(|page| page.capacity).fold(Counts::default(), Counts::max);
        self.vertices.shrink_to(2 * largest.vertices);
        self.indices.shrink_to(2 * largest.indices);
        !self.pages.is_empty()
    }

    pub fn draws(&self) -> impl Iterator<Item = PageDraw> {
        self.pages.iter().filter_map(|page| page.draw)
    }

    pub fn remake(&mut self, style: &BatchStyle, world: &mut PageWorld) {
        self.pages.iter_mut().for_each(|page| page.allocate(page.capacity, style, world));
    }
}
