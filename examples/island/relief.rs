//! The island's shape: a beach, a hill, a reef round a lagoon, and the beds of the lake and the river.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{
    banks::Banks,
    land::Spot,
    noise::{bumps, ramp},
};

/// Metres from the middle to the terrain's edge, where it has fallen to the sea's flat bed.
pub const REACH: f32 = 280.0;
pub const LAKE_LEVEL: f32 = 9.0;

const LAGOON: Vec2 = Vec2::new(88.0, 8.0);
const REEF_RADIUS: f32 = 52.0;

pub struct Relief {
    lake: Banks,
    river: Banks,
}

impl Relief {
    pub fn new(lake: &Water, river: &Water) -> Self {
        Self { lake: Banks::new(lake, LAKE_LEVEL), river: Banks::new(river, 0.0) }
    }

    pub fn at(&self, at: Vec2) -> Spot {
        let inland = 86.0 - (at * Vec2::new(1.05, 1.0)).length() + 24.0 * bumps(at, 110.0);
        let shelf = inland / 26.0 - (inland.min(0.0) / 42.0).powi(2) + 0.3 * bumps(at, 16.0);
        let hill = 7.5 * ramp(inland, 10.0, 70.0) * (1.0 + 0.5 * bumps(at, 30.0));
        let peak = 24.0
            * ramp(at.distance(Vec2::new(24.0, -42.0)), 44.0, 0.0)
            * (1.0 + 0.8 * bumps(at, 19.0));
        let natural = (shelf + hill + peak).max(-27.0);

        let beyond = at.distance(LAGOON) - REEF_RADIUS + 10.0 * bumps(at, 35.0);
        let reef = -0.25 + 0.7 * bumps(at, 6.0)
            - ramp(beyond, -4.0, -13.0) * 2.4
            - (beyond - 4.0).max(0.0) / 9.0;
        let scooped = natural.lerp(-2.6, ramp(at.distance(LAGOON), 34.0, 8.0));
        let ground = Spot { height: scooped.max(reef), gravel: 0.0 };

        let ground = self.lake.carve(at, ground, 1.0);
        // The river has no banks in the lake, nor on the beach.
        let raising = ramp(self.lake.outside(at), -1.0, 1.0) * ramp(ground.height, 0.9, 2.2);
        self.river.carve(at, ground, raising)
    }
}
