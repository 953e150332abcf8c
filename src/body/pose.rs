//! The part of a transform that water obeys.

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use super::origin::WaterOrigin;
use crate::settings::{
    SettingError, check,
    limits::{FURTHEST, ORIGIN, SIZE},
};

/// A level frame of real metres at a body's origin, and the body's extent in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub origin: Vec3,
    /// Where the body's `x` points, as a unit `(x, z)`.
    heading: Vec2,
    /// The box around the stretched shape. The size of endless water is infinite.
    pub centre: Vec2,
    pub size: Vec2,
    /// The transform's scale in this frame, with its signs. That of endless water is 1.
    pub stretch: Vec3,
    /// The `(x, z)` of the frame's origin, which for endless water keeps to the true world.
    anchor: DVec2,
}

impl Pose {
    pub(super) fn new(
        transform: &GlobalTransform,
        bounds: Option<Rect>,
        world: WaterOrigin,
    ) -> Result<Self, SettingError> {
        let (origin, axes) = (transform.translation(), Mat3::from(transform.affine().matrix3));
        if !origin.is_finite() {
            return Err(SettingError::new("Transform.translation", origin, "finite"));
        }
        if !axes.is_finite() {
            return Err(SettingError::new("Transform's rotation and scale", axes, "finite"));
        }
        let stretch = Vec2::new(axes.x_axis.length(), axes.z_axis.length());
        let (mut size, mut anchor) =
            (bounds.map_or(Vec2::INFINITY, |it| it.size()), origin.xz().as_dvec2());
        if size.is_finite() {
            size *= stretch;
            check("shape.size.x * Transform.scale.x", size.x, SIZE)?;
            check("shape.size.y * Transform.scale.z", size.y, SIZE)?;
            check("Transform.scale.y", axes.y_axis.length(), 0.0..=FURTHEST)?;
        } else {
            check("WaterOrigin.length()", world.0.length(), ORIGIN)?;
            check("Transform.translation.length()", origin.as_dvec3().length(), ORIGIN)?;
            anchor -= world.0;
        }

        // The turn about the vertical that is nearest to the rotation, with any mirroring undone.
        let mirror = if axes.determinant() < 0.0 { -1.0 } else { 1.0 };
        let (x, z) = (axes.x_axis.xz() * mirror / stretch.x, axes.z_axis.xz() / stretch.y);
        let nearest = x - z.perp();
        // Upside down, every turn is as near as any other.
        let heading = if nearest.length() > 1e-3 { nearest } else { x };
        let heading = heading.normalize_or(Vec2::X);

        let signs = Vec2::new(axes.x_axis.xz().dot(heading), heading.perp_dot(axes.z_axis.xz()));
        let stretch = stretch.copysign(signs).extend(axes.y_axis.length()).xzy();
        let (centre, stretch) =
            bounds.map_or((Vec2::ZERO, Vec3::ONE), |it| (it.center() * stretch.xz(), stretch));
        Ok(Self { origin, heading, centre, size, stretch, anchor })
    }

    /// In this frame. Endless water has none.
    pub fn bounds(&self) -> Option<Rect> {
        (!self.is_endless()).then(|| Rect::from_center_size(self.centre, self.size))
    }

    /// The world's box around one of this frame, with the same centre as the shape.
    pub fn cover(&self, half: Vec2) -> Rect {
        let (centre, turn) = (self.globalize(self.centre.as_dvec2()).as_vec2(), self.heading.abs());
        Rect::from_center_half_size(centre, Vec2::new(turn.dot(half), turn.yx().dot(half)))
    }

    pub fn is_endless(&self) -> bool {
        self.size.x.is_infinite()
    }

    /// A horizontal position of the world, in this frame.
    #[inline]
    pub fn localize(&self, position: DVec2) -> DVec2 {
        let back = self.heading.as_dvec2() * DVec2::new(1.0, -1.0);
        back.rotate(position - self.anchor)
    }

    /// Undoes [`localize`](Self::localize).
    pub fn globalize(&self, position: DVec2) -> DVec2 {
        self.to_world().transform_point2(position)
    }

    /// A position of this frame, in another.
    pub fn carry_to(&self, other: &Self, position: DVec2) -> DVec2 {
        other.localize(self.globalize(position))
    }

    pub fn to_world(self) -> DAffine2 {
        let heading = self.heading.as_dvec2();
        DAffine2::from_cols(heading, heading.perp(), self.anchor)
    }

    pub fn to_transform(self) -> Transform {
        Transform {
            translation: self.origin,
            rotation: Quat::from_mat3(&self.rotation()),
            scale: self.stretch,
        }
    }

    /// What turns the directions of another frame into this one's.
    pub fn turn_from(&self, other: &Self) -> Vec2 {
        (self.heading * Vec2::new(1.0, -1.0)).rotate(other.heading)
    }

    /// Turns directions of this frame into the world's.
    pub fn rotation(&self) -> Mat3 {
        let Vec2 { x, y: z } = self.heading;
        Mat3::from_cols(Vec3::new(x, 0.0, z), Vec3::Y, Vec3::new(-z, 0.0, x))
    }
}
