//! Hydrostatics: Archimedes' principle under waves, by integrating pressure over the wetted panels.

use bevy::{
    math::{Mat3A, Vec3A},
    prelude::*,
};

use super::{
    Hull, HullError,
    panels::WettedSurface,
    spatial::{Matrix6, Vector6, outer},
};

/// A hull at rest in flat water, from [`Hull::hydrostatics`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hydrostatics {
    /// The cubic metres that it displaces.
    pub volume: f32,
    /// The centroid of the displaced volume.
    pub centre_of_buoyancy: Vec3,
    /// The square metres that it cuts from the surface.
    pub waterplane_area: f32,
    /// Metres from the centre of buoyancy up to the metacentre, for a roll about `x` and about `z`.
    ///
    /// It floats upright if its centre of mass is below both.
    pub metacentric_radii: Vec2,
}

impl Hull {
    /// The hull's hydrostatics at this transform, with the surface at `y = 0`. `None` if it is dry.
    pub fn hydrostatics(&self, transform: Transform) -> Result<Option<Hydrostatics>, HullError> {
        let Self(shape) = Self::compound([(transform.with_translation(Vec3::ZERO), self)])?;
        let (origin, mut wetted) =
            (Vec3A::from(transform.translation) + shape.centre, WettedSurface::default());
        wetted.clip(&shape, shape.centre, -origin.y, |position| -position.y);
        Ok(Statics::of(&wetted, Vec3A::Y).map(|statics| {
            let Matrix6 { linear, coupling, angular } = statics.waterplane;
            let (area, lever) = (linear.y_axis.y, coupling.y_axis.xz());
            let about_middle = Vec2::new(angular.x_axis.x, angular.z_axis.z)
                - lever * lever / area.max(f32::MIN_POSITIVE);
            Hydrostatics {
                volume: statics.volume,
                centre_of_buoyancy: (origin + statics.centre).into(),
                waterplane_area: area,
                metacentric_radii: about_middle / statics.volume,
            }
        }))
    }
}

/// Hydrostatic integrals in the hull's frame. Loads are for a density times gravity of 1.
pub(super) struct Statics {
    pub volume: f32,
    pub centre: Vec3A,
    /// The load from horizontal pressure, which pushes a hull down the face of a wave.
    pub surge: Vector6,
    /// The hydrostatic stiffness: the restoring load for a small heave, pitch or roll.
    pub waterplane: Matrix6,
    /// The corners of the box around the wet part.
    pub bounds: [Vec3A; 2],
}

impl Statics {
    /// Depth is linear over a panel, so each integral has a closed form.
    #[inline(always)]
    pub fn of(wetted: &WettedSurface, up: Vec3A) -> Option<Self> {
        let (mut volume, mut moment, mut surge) = (0.0, Vec3A::ZERO, Vector6::default());
        let (mut area, mut first, mut second) = (0.0, Vec3A::ZERO, Mat3A::ZERO);
        let [mut low, mut high] = [Vec3A::MAX, Vec3A::MIN];
        for panel in &wetted.panels {
            let ([a, b, c], [p, q, r], area_vector) =
                (panel.corners(), panel.depths(), panel.area_vector());
            let (sum, depths, projected) = (a + b + c, p + q + r, -area_vector.dot(up));
            // The means over the panel of depth times position, and of half the depth squared.
            let depth_moment = (a * p + b * q + c * r + sum * depths) * (1.0 / 12.0);
            let depth_squared = (p * p + q * q + r * r + depths * depths) * (1.0 / 24.0);
            volume += projected * depths;
            moment += (depth_moment + up * depth_squared) * projected;
            let horizontal = area_vector + up * projected;
            surge.linear -= horizontal * depths;
            surge.angular -= depth_moment.cross(horizontal);

            // The panels' signed projected areas cancel, except over the waterplane.
            area += projected;
            first += sum * projected;
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * projected;
            (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
        }
        let (volume, size) = (volume / 3.0, (high - low).max_element());
        if wetted.panels.is_empty() || volume <= 1e-7 * size * size * size {
            return None;
        }
        surge.linear /= 3.0;
        let cross_up = Mat3A::from_cols(Vec3A::X.cross(up), Vec3A::Y.cross(up), Vec3A::Z.cross(up));
        let waterplane = Matrix6 {
            linear: outer(up, up) * area,
            coupling: outer(cross_up * first / 3.0, up),
            angular: cross_up * second * cross_up.transpose() * (1.0 / 12.0),
        };
        let waterplane =
            if wetted.depths[0] > 0.0 || area <= 0.0 { Matrix6::ZERO } else { waterplane };
        Some(Self {
            volume,
            centre: (moment / volume).clamp(low, high),
            surge,
            waterplane,
            bounds: [low, high],
        })
    }
}
