//! The surface's tangents and horizontal Jacobian at a point of the lattice.

use bevy::math::Vec2;

use super::field::Texel;

pub(crate) struct Tangents {
    /// The gradients of the height and of its chop, by the lattice coordinates.
    pub gradient: Vec2,
    pub chop_gradient: Vec2,
    /// The tangents' horizontal parts.
    along_x: Vec2,
    along_z: Vec2,
    inverse_area: f32,
}

impl Tangents {
    /// Builds the tangents from the displacement's derivatives.
    #[inline(always)]
    pub fn new(by_x: Texel, by_z: Texel) -> Self {
        let (along_x, along_z) =
            (Vec2::new(1.0 + by_x[0], by_x[2]), Vec2::new(by_z[0], 1.0 + by_z[2]));
        // The determinant is clamped for the one crest in ten thousand million that folds.
        let inverse_area = along_x.perp_dot(along_z).max(0.02).recip();
        let [gradient, chop_gradient] = [Vec2::new(by_x[1], by_z[1]), Vec2::new(by_x[3], by_z[3])];
        Self { gradient, chop_gradient, along_x, along_z, inverse_area }
    }

    /// The height's gradient by the position.
    #[inline(always)]
    pub fn slope(&self) -> Vec2 {
        self.by_position(self.gradient)
    }

    #[inline(always)]
    pub fn chop_slope(&self) -> Vec2 {
        self.by_position(self.chop_gradient)
    }

    #[inline(always)]
    fn by_position(&self, gradient: Vec2) -> Vec2 {
        (self.along_x.perp() * gradient.y - self.along_z.perp() * gradient.x) * self.inverse_area
    }

    /// The step on the lattice that moves the water back by `miss`.
    #[inline(always)]
    pub fn undo(&self, miss: Vec2) -> Vec2 {
        Vec2::new(self.along_z.perp_dot(miss), miss.perp_dot(self.along_x)) * self.inverse_area
    }
}
