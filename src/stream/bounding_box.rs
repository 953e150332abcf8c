//! SIMD bounding boxes of positions. NaN positions are ignored.

use bevy::{camera::primitives::Aabb, prelude::*};
use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};

#[derive(Clone, Copy, Debug)]
pub(super) struct BoundingBox {
    low: Vec3,
    high: Vec3,
}

impl BoundingBox {
    pub const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };

    pub fn of_positions(positions: &[[f32; 3]]) -> Self {
        // Below this, the packed kernel's final reduction costs more than it saves.
        const FEW: usize = 128;
        if positions.len() < FEW {
            return Self::of_vertices(positions.as_flattened(), 3);
        }
        dispatch!(Level::new(), simd => enclose_packed(simd, positions))
    }

    /// Bounds interleaved vertices of `stride` floats, each of which starts with its position.
    pub fn of_vertices(vertices: &[f32], stride: usize) -> Self {
        dispatch!(Level::new(), simd => enclose_strided(simd, vertices, stride))
    }

    /// `Vec3::min` takes its second operand if either is NaN.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: other.low.min(self.low), high: other.high.max(self.high) }
    }

    /// `None` if it is empty or infinite.
    pub fn aabb(self) -> Option<Aabb> {
        Some(Aabb::from_min_max(self.low, self.high)).filter(|aabb| aabb.half_extents.is_finite())
    }

    #[inline(always)]
    fn of_point(point: &[f32]) -> Self {
        Self { low: Vec3::from_slice(point), high: Vec3::from_slice(point) }
    }
}

/// Sixteen positions fill three vectors exactly, so each lane always holds the same axis.
#[inline(always)]
fn enclose_packed<S: Simd>(simd: S, positions: &[[f32; 3]]) -> BoundingBox {
    let (groups, rest) = positions.as_chunks::<16>();
    let mut low = [f32x16::splat(simd, f32::INFINITY); 3];
    let mut high = [f32x16::splat(simd, f32::NEG_INFINITY); 3];
    for group in groups {
        for part in 0..3 {
            let values = f32x16::from_slice(simd, &group.as_flattened()[part * 16..][..16]);
            low[part] = values.min_precise(low[part]);
            high[part] = values.max_precise(high[part]);
        }
    }
    let [lows, highs]: [[Vec3; 16]; 2] =
        bytemuck::cast([*low[0], *low[1], *low[2], *high[0], *high[1], *high[2]]);
    let lanes = lows.into_iter().zip(highs).map(|(low, high)| BoundingBox { low, high });
    lanes.fold(enclose_strided(simd, rest.as_flattened(), 3), BoundingBox::union)
}

/// Loads four floats for each position, and ignores the fourth. Four vertices at a time keep four
/// comparisons in flight.
#[inline(always)]
fn enclose_strided<S: Simd>(simd: S, mut vertices: &[f32], stride: usize) -> BoundingBox {
    let mut low = [f32x4::splat(simd, f32::INFINITY); 4];
    let mut high = [f32x4::splat(simd, f32::NEG_INFINITY); 4];
    while vertices.len() > 4 * stride {
        for vertex in 0..4 {
            let position = f32x4::from_slice(simd, &vertices[vertex * stride..][..4]);
            low[vertex] = position.min_precise(low[vertex]);
            high[vertex] = position.max_precise(high[vertex]);
        }
        vertices = &vertices[4 * stride..];
    }
    let low = low[0].min(low[1]).min(low[2].min(low[3]));
    let high = high[0].max(high[1]).max(high[2].max(high[3]));
    let extent = BoundingBox { low: Vec3::from_slice(&*low), high: Vec3::from_slice(&*high) };
    vertices.chunks_exact(stride).map(BoundingBox::of_point).fold(extent, BoundingBox::union)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn both_kernels_give_bevys_box_of_the_points_that_are_numbers(
            points in prop::collection::vec(prop::option::weighted(0.9, prop::array::uniform3(-9.0..9.0_f32)), 0..300),
            stride in 3..14_usize,
        ) {
            let expected = Aabb::enclosing(points.iter().flatten().map(|point| Vec3::from(*point)));
            let points: Vec<_> = points.iter().map(|point| point.unwrap_or([f32::NAN; 3])).collect();
            prop_assert_eq!(BoundingBox::of_positions(&points).aabb(), expected);
            let padded = points.iter().flat_map(|point| point.iter().copied().chain([99.0; 10]).take(stride));
            prop_assert_eq!(BoundingBox::of_vertices(&padded.collect::<Vec<_>>(), stride).aabb(), expected);
        }
    }
}
