//! What a modifier does at full strength, and how that fades from one edit to the next.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::{
    settings::{Vortex, WaterModifier},
    waves::fade::Fade,
};

/// The settings of a [`WaterModifier`] that can be blended.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Effect {
    pub feather: f32,
    pub core_radius: f32,
    pub waves: f32,
    pub height: f32,
    pub current: Vec2,
    pub foam: f32,
    pub depth: f32,
    pub swirl: f32,
    pub inflow: f32,
}

impl Effect {
    pub fn of(modifier: &WaterModifier) -> Self {
        let WaterModifier { feather, waves, height, current, foam, vortex, .. } = *modifier;
        let Vortex { core_radius, depth, swirl, inflow } = vortex;
        Self { feather, core_radius, waves, height, current, foam, depth, swirl, inflow }
    }

    /// One of the same form that changes nothing.
    pub fn absent(self) -> Self {
        Self { feather: self.feather, core_radius: self.core_radius, waves: 1.0, ..Self::zeroed() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FadingEffect {
    pub from: Effect,
    pub to: Effect,
    pub start: f64,
    pub end: f64,
}

impl FadingEffect {
    pub fn fade(&self) -> Fade {
        Fade { start: self.start, end: self.end }
    }

    #[inline]
    pub fn at(&self, time: f64) -> Effect {
        if time >= self.end || self.fade().is_over(time) {
            return self.to;
        }
        let ([from, to], share) = (
            bytemuck::cast::<_, [[f32; 10]; 2]>([self.from, self.to]),
            self.fade().progress(time) as f32,
        );
        bytemuck::cast::<[f32; 10], _>(std::array::from_fn(|i| from[i].lerp(to[i], share)))
    }

    /// Heads for `to` from what it is at `time`, unless it is heading there already.
    pub fn retarget(&mut self, to: Effect, time: f64, duration: f64) {
        if to != self.to {
            *self = Self { from: self.at(time), to, start: time, end: time + duration };
        }
    }

    /// Whether edits could have made it. Anything else might put NaN in the surface.
    pub fn is_sound(&self) -> bool {
        let is_sound = |it: &Effect| {
            it.feather.min(it.core_radius) > 0.0
                && bytemuck::cast::<_, [f32; 10]>(*it).iter().all(|it| it.abs() < 1e5)
        };
        [self.from, self.to].iter().all(is_sound) && (0.0..1e7).contains(&(self.end - self.start))
    }
}
