//! A mesh's triangles, and their heights on a grid.

use bevy::{mesh::PrimitiveTopology, prelude::*};

/// A triangle list that can be read. The errors finish a sentence that starts with the mesh.
pub(crate) struct Triangles<'a> {
    pub positions: &'a [Vec3],
    mesh: &'a Mesh,
}

impl<'a> Triangles<'a> {
    pub fn of(mesh: &'a Mesh) -> Result<Self, &'static str> {
        let positions =
            mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|values| values.as_float3());
        let positions =
            bytemuck::cast_slice(positions.ok_or("has no positions in the main world")?);
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err("is not a list of triangles");
        }
        if mesh.indices().is_some_and(|it| it.iter().any(|index| index >= positions.len())) {
            return Err("has an index out of range");
        }
        Ok(Self { positions, mesh })
    }

    pub fn len(&self) -> usize {
        self.mesh.indices().map_or(self.positions.len(), |indices| indices.len()) / 3
    }

    /// Each one's indices.
    pub fn iter(&self) -> impl Iterator<Item = [usize; 3]> {
        let mut indices = self.mesh.indices().map(|indices| indices.iter());
        (0..self.len()).map(move |triangle| {
            [0, 1, 2].map(|i| indices.as_mut().and_then(Iterator::next).unwrap_or(3 * triangle + i))
        })
    }
}

/// Gives the index and the height of each node that a triangle covers. Nodes are at whole `x` and `z`.
#[inline]
pub(crate) fn rasterize([a, b, c]: [Vec3; 3], nodes: UVec2, mut take: impl FnMut(usize, f32)) {
    // A node on an edge must not fall between two triangles.
    const SLACK: f32 = 1e-3;
    let low = (a.min(b).min(c).xz() - SLACK).ceil().as_uvec2();
    let high = (a.max(b).max(c).xz() + SLACK).as_uvec2().min(nodes - 1);
    let scale = (b - a).xz().perp_dot((c - a).xz()).recip();
    for z in low.y..=high.y {
        for x in low.x..=high.x {
            let [p, q, r] = [a, b, c].map(|corner| corner.xz() - Vec2::new(x as f32, z as f32));
            let weights = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) * scale;
            if weights.is_finite() && weights.min_element() >= -SLACK {
                take(
                    (z * nodes.x + x) as usize,
                    weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum(),
                );
            }
        }
    }
}
