//! A number of vertices and of indices: the size of a batch or a page.

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Counts {
    pub vertices: usize,
    pub indices: usize,
}

impl Counts {
    #[inline]
    pub fn is_within(self, limit: Self) -> bool {
        self.vertices <= limit.vertices && self.indices <= limit.indices
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            vertices: self.vertices.max(other.vertices),
            indices: self.indices.max(other.indices),
        }
    }

    pub fn map(self, f: impl Fn(usize) -> usize) -> Self {
        Self { vertices: f(self.vertices), indices: f(self.indices) }
    }
}

impl std::ops::Add for Counts {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { vertices: self.vertices + other.vertices, indices: self.indices + other.indices }
    }
}
