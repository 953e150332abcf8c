//! Level water, out to the horizon or within an outline.

use bevy::{math::DVec2, prelude::*};

use crate::{
    body::domain::{Column, Domain},
    settings::geometry::Outline,
};

pub(super) struct Endless;

impl Domain for Endless {
    fn area(&self) -> f32 {
        f32::INFINITY
    }

    fn column(&self, _: DVec2) -> Option<Column> {
        Some(default())
    }
}

pub(super) struct Bounded {
    pub outline: Outline,
    pub stretch: Vec2,
}

impl Domain for Bounded {
    fn area(&self) -> f32 {
        self.outline.area() * self.stretch.element_product().abs()
    }

    /// A rectangle fills its box.
    fn column(&self, position: DVec2) -> Option<Column> {
        (self.outline.is_rectangle() || self.outline.contains(position.as_vec2() / self.stretch))
            .then(default)
    }

    fn outline(&self) -> Option<&Outline> {
        Some(&self.outline)
    }
}
