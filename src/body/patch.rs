//! A small rectangle of a mesh's vertices, which is what meshes ask the layers for.

use std::cell::RefCell;

use bevy::{math::DVec2, prelude::*};
use bytemuck::Zeroable;

use super::sample::Sample;
use crate::waves::sea::{PATCH_SIDE, ResampleScratch};

/// With room for the last vector to be whole.
pub(crate) const PATCH_VERTICES: usize = (PATCH_SIDE * PATCH_SIDE).next_multiple_of(8);

/// Where a patch's vertices rest. One that two patches share has the same bits in both.
pub(crate) struct Patch<'a> {
    /// In the sea's lattice, in rising order: at most [`PATCH_SIDE`] of each.
    pub columns: &'a [f64],
    pub rows: &'a [f64],
    /// For each vertex, the metres to its neighbours. Waves too short for that fade out.
    pub spacings: &'a [f32],
    /// The point of the body's frame from which positions are measured.
    pub origin: DVec2,
    /// Whether the sea's slopes are wanted.
    pub has_fine_slopes: bool,
}

/// A patch's vertices, row by row.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Vertices {
    /// `x`, `y` and `z`, and the part of `y` that is chop.
    pub positions: [[f32; 4]; PATCH_VERTICES],
    /// While layers work on them: the slope along `x` and `z`, and the part of each that is chop. Afterwards, unit normals.
    pub normals: [[f32; 4]; PATCH_VERTICES],
    /// How much of the long waves and of the chop is gone, the breaking, and the shallowness.
    pub surf: [[f32; 4]; PATCH_VERTICES],
    /// How much of the ripples is gone.
    pub(super) ripple_losses: [f32; PATCH_VERTICES],
    /// Whether those two have been written.
    pub(super) has_surf: bool,
    /// The height and the slope of ripples, which are added last, and whether there are any.
    pub(super) ripples: [Vec4; PATCH_VERTICES],
    pub(super) has_ripples: bool,
    pub(super) samples: [Sample; 64],
    pub(super) resample: ResampleScratch,
}

impl Vertices {
    /// Lends this thread's.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static VERTICES: RefCell<Box<Vertices>> = RefCell::new(bytemuck::zeroed_box()));
        VERTICES.with_borrow_mut(|vertices| work(vertices))
    }
}

/// The box around some vertices, which are measured from `origin`.
#[inline(always)]
pub(super) fn area_of(positions: &[[f32; 4]], origin: DVec2) -> Rect {
    let corners = positions.iter().map(|position| Vec3A::from_slice(position));
    let (low, high) =
        corners.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let [min, max] = [low, high].map(|corner| (corner.xz().as_dvec2() + origin).as_vec2());
    Rect { min, max }
}
