//! The batches of one style and type of vertex, on their way into pages.

use std::any::TypeId;

use bevy::{
    asset::AssetHandleProvider, mesh::MeshVertexAttribute, platform::collections::HashMap,
    prelude::*,
};

use super::{
    BatchStyle, BatchVertexType,
    counts::Counts,
    page::{Page, PageParams},
};
use crate::stream::{StreamError, mesh::first_bad_index, upload::Uploads};

/// A page takes no more batches past either of these. A larger batch has a page to itself.
const PAGE: Counts = Counts { vertices: 1 << 16, indices: 1 << 19 };

/// How many words to gather before copying them to the ring: few enough to stay in the cache.
const GATHERED_WORDS: usize = 1 << 15;

pub(super) struct Group {
    pub style: BatchStyle,
    attributes: &'static [MeshVertexAttribute],
    vertex_words: usize,
    handles: AssetHandleProvider,
    /// Never empty.
    pages: Vec<Page>,
    /// The page that is being filled.
    current: usize,
    /// The last of the current page's vertices and indices, which are not yet in the ring. The
    /// vertices are the first `gathered` words.
    vertices: Vec<f32>,
    gathered: usize,
    indices: Vec<u32>,
}

impl Group {
    pub fn new<V: BatchVertexType>(style: &BatchStyle, handles: &AssetHandleProvider) -> Self {
        Self {
            style: style.clone(),
            attributes: V::ATTRIBUTES,
            vertex_words: size_of::<V>() / 4,
            handles: handles.clone(),
            pages: vec![Page::new(handles)],
            current: 0,
            vertices: Vec::new(),
            gathered: 0,
            indices: Vec::new(),
        }
    }

    /// Adds a batch, and returns the words for its vertices, which are not cleared.
    #[inline(always)]
    pub fn push(
        &mut self,
        vertices: usize,
        indices: &[u32],
        uploads: &mut Uploads,
    ) -> Result<&mut [f32], StreamError> {
        let mut is_pattern = self.pages[self.current].repeats.is_pattern(vertices, indices);
        if !is_pattern && let Some((at, index)) = first_bad_index(indices, None, vertices) {
            return Err(StreamError::IndexOutOfRange { index, at, vertices });
        }
        let batch = Counts { vertices, indices: indices.len() };
        let fits = (self.pages[self.current].used + batch).is_within(PAGE);
        if !fits || self.gathered + self.indices.len() > GATHERED_WORDS {
            self.make_room(fits, uploads);
            is_pattern = self.pages[self.current].repeats.is_pattern(vertices, indices);
        }

        let page = &mut self.pages[self.current];
        if !page.repeats.extend(page.used, vertices, indices, is_pattern) {
            let first = page.used.vertices as u32;
            self.indices.extend(indices.iter().map(|index| first + index));
        }
        page.used = page.used + batch;
        uploads.stats.batches += 1;

        let start = self.gathered;
        self.gathered += vertices * self.vertex_words;
        if self.vertices.len() < self.gathered {
            self.vertices.resize(self.gathered, 0.0);
        }
        Ok(&mut self.vertices[start..self.gathered])
    }

    #[cold]
    fn make_room(&mut self, fits_page: bool, uploads: &mut Uploads) {
        self.flush(uploads);
        self.current +=
            usize::from(!fits_page && self.pages[self.current].used != Counts::default());
        if self.current == self.pages.len() {
            self.pages.push(Page::new(&self.handles));
        }
    }

    fn flush(&mut self, uploads: &mut Uploads) {
        let page = &mut self.pages[self.current];
        page.upload_vertices(&self.vertices[..self.gathered], self.vertex_words, uploads);
        page.upload_indices(&self.indices, page.used.indices, uploads);
        self.gathered = 0;
        self.indices.clear();
    }

    /// Ends the frame. False once the group has nothing left to keep.
    fn close(&mut self, uploads: &mut Uploads, params: &mut PageParams) -> bool {
        self.flush(uploads);
        self.current = 0;
        self.pages.retain_mut(|page| {
            let used = page.used;
            let is_kept = page.close(&self.style, self.attributes, params);
            let missing = page.repeats.close(used);
            for batch in missing.clone() {
                page.repeats.write(batch, &mut self.indices);
                if self.indices.len() > GATHERED_WORDS || batch + 1 == missing.end {
                    let end = page.repeats.size(batch + 1).indices;
                    page.upload_indices(&self.indices, end, uploads);
                    self.indices.clear();
                }
            }
            is_kept
        });
        // Every recent batch fits in the largest page, so free any scratch space beyond that.
        let largest = self.largest_page();
        self.vertices.truncate(largest.vertices * self.vertex_words);
        self.vertices.shrink_to(2 * largest.vertices * self.vertex_words);
        self.indices.shrink_to(2 * largest.indices);
        !self.pages.is_empty()
    }

    fn largest_page(&self) -> Counts {
        self.pages.iter().map(|page| page.capacity).fold(Counts::default(), Counts::max)
    }
}

#[derive(Resource)]
pub(super) struct Groups {
    /// By style and type of vertex.
    pub groups: HashMap<(BatchStyle, TypeId), Group>,
    /// A page's id is needed for its first write, before its size is known.
    pub handles: AssetHandleProvider,
    /// 0, 1, 2 and so on: the indices of batches that have none.
    pub ascending: Vec<u32>,
}

pub(super) fn close(groups: ResMut<Groups>, mut uploads: ResMut<Uploads>, mut params: PageParams) {
    let Groups { groups, ascending, .. } = groups.into_inner();
    uploads.recheck_device();
    groups.retain(|_, group| group.close(&mut uploads, &mut params));
    let pages = groups.values().flat_map(|group| &group.pages);
    uploads.close_pages(pages.filter_map(|page| page.draw));

    let largest = groups.values().map(|group| group.largest_page().vertices).max().unwrap_or(0);
    ascending.truncate(largest);
    ascending.shrink_to(2 * largest);
}

/// Pages keep no data in the main world for Bevy to recover them from.
pub(super) fn reallocate_pages(mut groups: ResMut<Groups>, mut params: PageParams) {
    for group in groups.groups.values_mut() {
        for page in &mut group.pages {
            page.allocate(page.capacity, &group.style, group.attributes, &mut params);
        }
    }
}
