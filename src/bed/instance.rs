//! One of the game's meshes in one place, read as a piece of ground.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    math::{DAffine3, DVec2},
    prelude::*,
};

use crate::{
    settings::{SettingError, limits::FURTHEST},
    triangles::Triangles,
    waves::ground::Piece,
};

/// Metres by which a mesh can miss its old place after a shift of the origin, besides what `f32` rounds it by.
const SHIFT_ERROR: f64 = 0.01;

pub(super) struct Instance {
    pub mesh: AssetId<Mesh>,
    pub transform: GlobalTransform,
    /// The error finishes a sentence that starts with the mesh.
    pub piece: Result<Arc<Piece>, &'static str>,
}

impl Instance {
    /// Whether it is that mesh in that place, now that the origin has moved by `shift`.
    pub fn is_at(&self, mesh: AssetId<Mesh>, transform: &GlobalTransform, shift: DVec2) -> bool {
        let (old, new) = (self.transform.affine(), transform.affine());
        let gap = new.translation.as_dvec3() - old.translation.as_dvec3() + shift.extend(0.0).xzy();
        let error = SHIFT_ERROR + f64::from(rounding(&self.transform) + rounding(transform));
        let allowed = if shift == DVec2::ZERO { 0.0 } else { error };
        self.mesh == mesh && old.matrix3 == new.matrix3 && gap.abs().max_element() <= allowed
    }

    /// `origin` is where Bevy's is in the true world.
    pub fn read(&mut self, mesh: &Mesh, origin: DVec2) {
        self.piece = self.piece_of(mesh, origin).map(Arc::new);
    }

    fn piece_of(&self, mesh: &Mesh, origin: DVec2) -> Result<Piece, &'static str> {
        // A server could still read it, and would then have ground that its clients lack.
        if !mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD) {
            return Err(
                "is only in the render world (add `RenderAssetUsages::MAIN_WORLD` to its `asset_usage`, or to the glTF loader's `load_meshes`)",
            );
        }
        let triangles = Triangles::of(mesh)?;
        if triangles.len() == 0 {
            return Err("is empty");
        }
        let is_valid = |at: &Vec3| {
            self.transform.transform_point(*at).abs().cmplt(Vec3::splat(FURTHEST)).all()
        };
        if !triangles.positions.iter().all(is_valid) {
            return Err("has a vertex that is not finite, or is over 10,000 km out");
        }
        let to_true_world = DAffine3::from_translation(origin.extend(0.0).xzy())
            * self.transform.affine().as_daffine3();
        let indices = triangles.iter().map(|corners| corners.map(|index| index as u32)).collect();
        Ok(Piece::of_triangles(
            triangles.positions,
            indices,
            to_true_world,
            rounding(&self.transform),
        ))
    }

    pub fn error(&self) -> Option<SettingError> {
        let fault = self.piece.as_ref().err()?;
        Some(SettingError::new(
            "Seabed",
            format_args!("a mesh that {fault}"),
            "triangles that the CPU can read",
        ))
    }
}

/// The metres by which `f32` may have rounded a translation.
fn rounding(transform: &GlobalTransform) -> f32 {
    transform.translation().abs().max_element() * f32::EPSILON
}
