//! Indexed triangle meshes: whether they are closed, their connected pieces, and finer or coarser copies.

use bevy::{
    math::{Affine3A, DMat3, DVec3, Vec3A},
    platform::collections::HashMap,
    prelude::*,
};

use super::HullError;

/// How far along an edge it is split. Midpoints would be evenly spaced, and alias with some wave.
const SPLIT_AT: f32 = 0.44;

/// Every vertex is used by a triangle.
#[derive(Clone, Debug, Default)]
pub(crate) struct TriangleMesh {
    pub vertices: Vec<Vec3A>,
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleMesh {
    /// Makes one vertex of all the corners that have the same key, at the first of them.
    pub fn from_corners<K: std::hash::Hash + Eq>(
        triangles: impl IntoIterator<Item = [(K, Vec3A); 3]>,
    ) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), HashMap::new());
        let mut index = |(key, position)| {
            *indices.entry(key).or_insert_with(|| {
                vertices.push(position);
                vertices.len() as u32 - 1
            })
        };
        let triangles = triangles.into_iter().map(|corners| corners.map(&mut index)).collect();
        Self { vertices, triangles }
    }

    /// Drops the vertices that no triangle uses, which would count as the hull's highest or lowest.
    pub fn from_indices(vertex: impl Fn(usize) -> Vec3A, triangles: &[[u32; 3]]) -> Self {
        Self::from_corners(triangles.iter().map(|it| it.map(|i| (i, vertex(i as usize)))))
    }

    #[inline]
    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3A; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    /// Each triangle's corners.
    pub fn iter(&self) -> impl Iterator<Item = [Vec3A; 3]> {
        self.triangles.iter().map(|triangle| self.corners(*triangle))
    }

    pub fn bounds(&self) -> Aabb3d {
        bounds_of(&self.vertices)
    }

    pub fn area(&self) -> f32 {
        self.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    /// The volume inside, if it is closed and faces outward.
    pub fn volume(&self) -> Result<f32, HullError> {
        let Aabb3d { min, max } = self.bounds();
        let centre = min.midpoint(max).as_dvec3();
        let centred = self.iter().map(|corners| corners.map(|it| it.as_dvec3() - centre));
        enclosed_volume(centred, min.distance(max).into()).map(|volume| volume as f32)
    }

    /// A mirrored copy still faces outward.
    pub fn transformed(&self, transform: Affine3A) -> Self {
        let vertices = self.vertices.iter().map(|it| transform.transform_point3a(*it)).collect();
        let mesh = Self { vertices, triangles: self.triangles.clone() };
        if transform.matrix3.determinant() < 0.0 { mesh.flipped() } else { mesh }
    }

    pub fn flipped(mut self) -> Self {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|it| it.map(|index| first + index)));
    }

    /// Joins the vertices that share a cell of this size, and drops the triangles that collapse.
    ///
    /// Each goes to the mean of those that it replaces. With large cells this is vertex clustering
    /// (Rossignac and Borrel, 1993), which keeps a closed mesh closed.
    pub fn welded(&self, cell: Vec3A) -> Self {
        let key = |position: Vec3A| (position / cell).round().as_i64vec3();
        let mut sums = HashMap::<_, Vec4>::new();
        self.vertices.iter().for_each(|it| *sums.entry(key(*it)).or_default() += it.extend(1.0));
        let keys = self.iter().map(|corners| corners.map(key));
        let mean = |key| (key, Vec3A::from_vec4(sums[&key]) / sums[&key].w);
        Self::from_corners(
            keys.filter(|[a, b, c]| a != b && b != c && c != a).map(|it| it.map(mean)),
        )
    }

    /// Joins the vertices that a seam in the normals or the texture has split.
    pub fn without_seams(&self) -> Self {
        let Aabb3d { min, max } = self.bounds();
        self.welded(Vec3A::splat(1e-5 * min.distance(max)))
    }

    /// The pieces that share no vertex, in the order of their first triangles.
    pub fn pieces(&self) -> Vec<Self> {
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]);
        let labels = connect(self.vertices.len(), edges);
        let mut sorted = self.triangles.clone();
        sorted.sort_by_key(|[first, ..]| labels[*first as usize]);
        let pieces = sorted.chunk_by(|[a, ..], [b, ..]| labels[*a as usize] == labels[*b as usize]);
        pieces.map(|piece| Self::from_indices(|index| self.vertices[index], piece)).collect()
    }

    /// Splits triangles across their longest edges, until none is too long or there are `most` of them.
    pub fn subdivide(&mut self, longest: f32, most: usize) {
        let (mut index, mut cuts) = (0, HashMap::new());
        while index < self.triangles.len() && self.triangles.len() < most {
            let [a, b, c] = self.triangles[index];
            let vertex = |index: u32| self.vertices[index as usize];
            let squared = |[from, to, _]: [u32; 3]| vertex(from).distance_squared(vertex(to));
            let longer = |best, next| if squared(next) > squared(best) { next } else { best };
            let [from, to, apex] = longer(longer([a, b, c], [b, c, a]), [c, a, b]);
            if squared([from, to, apex]) <= longest * longest {
                index += 1;
                continue;
            }
            let edge = [from.min(to), from.max(to)];
            let position = vertex(edge[0]).lerp(vertex(edge[1]), SPLIT_AT);
            let cut = *cuts.entry(edge).or_insert_with(|| {
                self.vertices.push(position);
                self.vertices.len() as u32 - 1
            });
            self.triangles[index] = [from, cut, apex];
            self.triangles.push([cut, to, apex]);
        }
    }
}

pub(super) fn bounds_of(points: &[Vec3A]) -> Aabb3d {
    let grow = |[min, max]: [Vec3A; 2], point: &Vec3A| [min.min(*point), max.max(*point)];
    let [min, max] = points.iter().fold([Vec3A::MAX, Vec3A::MIN], grow);
    Aabb3d { min, max }
}

/// Labels each of so many vertices with the lowest that edges connect it to, by union-find.
pub(super) fn connect(vertices: usize, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents: Vec<_> = (0..vertices as u32).collect();
    for edge in edges {
        let [a, b] = edge.map(|vertex| root(&mut parents, vertex));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..vertices as u32).map(|vertex| root(&mut parents, vertex)).collect()
}

/// The volume inside triangles that lie around the origin and span about `size`.
///
/// By the divergence theorem, a closed surface has `∮ n dA = 0` and `∮ r nᵀ dA = V I`. That is just
/// what the pressure on it needs, and unlike matching edges it forgives seams and T-junctions.
fn enclosed_volume(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    size: f64,
) -> Result<f64, HullError> {
    let (mut area, mut area_vector, mut moments) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for [a, b, c] in triangles {
        let (normal, centre) = ((b - a).cross(c - a) / 2.0, (a + b + c) / 3.0);
        area += normal.length();
        area_vector += normal;
        moments += DMat3::from_cols(centre * normal.x, centre * normal.y, centre * normal.z);
    }
    let (volume, rounding) = (moments.diagonal().element_sum() / 3.0, 1e-6 * area * size);
    let tolerance = 1e-3 * volume.abs() + rounding;
    if area_vector.length() * size > tolerance
        || !moments.abs_diff_eq(DMat3::IDENTITY * volume, tolerance)
    {
        Err(HullError::Open)
    } else if volume.abs() <= rounding {
        Err(HullError::Flat)
    } else if volume < 0.0 {
        Err(HullError::InsideOut)
    } else {
        Ok(volume)
    }
}
