//! All of a body's waves at one time: a sea, and placed waves on top of it.
//!
//! The placed waves move the water from where the sea has put it. Neither folds, so nor do both, and
//! a query undoes one after the other.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2, Vec3};

use super::{
    WaveSum,
    sea::{SeaFrame, SeaPoint},
    weights::Weights,
};

/// Points that [`Waves::points_over`] takes at a time.
pub(crate) const BATCH: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Waves {
    pub time: f64,
    /// With the drift in their phases.
    pub placed: WaveSum,
    pub sea: Option<Arc<SeaFrame>>,
    /// How far the current has carried the sea.
    pub drift: DVec2,
}

/// The surface directly above or below a horizontal position.
#[derive(Clone, Copy, Default)]
pub(crate) struct WavePoint {
    /// Where the water is before the placed waves move it.
    carried: DVec2,
    placed: Weights<f32>,
    sea: SeaPoint,
}

impl WavePoint {
    /// Where the water would be without waves.
    pub fn rest(&self) -> DVec2 {
        self.carried + self.sea.offset.as_dvec2()
    }

    /// Metres above the mean level.
    #[inline]
    pub fn height(&self) -> f32 {
        self.placed.height + self.sea.height
    }

    #[inline]
    pub fn normal(&self) -> Vec3 {
        let slope = Vec2::from(self.placed.slope) + self.sea.slope;
        Vec3::from(Weights { slope: slope.into(), ..self.placed }.normal()).normalize()
    }
}

impl Waves {
    #[inline]
    pub fn point_over(&self, position: DVec2) -> WavePoint {
        let mut point = self.undo_placed(position);
        if let Some(sea) = &self.sea {
            point.sea = sea.point_over(point.carried - self.drift);
        }
        point
    }

    /// As [`point_over`](Self::point_over) for up to [`BATCH`] points, with the same bits.
    #[inline]
    pub fn points_over(&self, positions: &[DVec2], mut take: impl FnMut(usize, WavePoint)) {
        let (mut points, mut lattice) = ([WavePoint::default(); BATCH], [DVec2::ZERO; BATCH]);
        for ((point, lattice), position) in points.iter_mut().zip(&mut lattice).zip(positions) {
            *point = self.undo_placed(*position);
            *lattice = point.carried - self.drift;
        }
        let mut seas = [SeaPoint::default(); BATCH];
        if let Some(sea) = &self.sea {
            sea.points_over(&lattice[..positions.len()], &mut seas);
        }
        for (index, (point, sea)) in points[..positions.len()].iter().zip(&seas).enumerate() {
            take(index, WavePoint { sea: *sea, ..*point });
        }
    }

    #[inline]
    fn undo_placed(&self, position: DVec2) -> WavePoint {
        if self.placed.harmonics().is_empty() {
            return WavePoint { carried: position, ..Default::default() };
        }
        let (carried, placed) = self.placed.totals_over(position, self.time);
        WavePoint { carried, placed, sea: SeaPoint::default() }
    }

    /// How the waves move the water `below` metres under `point`, where the bed is `depth` down.
    pub fn velocity_under(&self, point: &WavePoint, below: f32, depth: f32) -> Vec3 {
        let sea = self.sea.as_ref().map(|sea| sea.velocity(point.rest() - self.drift, below));
        self.placed.velocity_at(point.carried, self.time, below, depth) + sea.unwrap_or_default()
    }

    /// How far the water gets from where it rests, along each axis.
    pub fn reach(&self) -> Vec3 {
        self.placed.reach() + self.sea.as_ref().map_or(Vec3::ZERO, |sea| sea.reach())
    }

    /// How steep the surface gets.
    pub fn steepest(&self) -> f32 {
        self.placed.steepest(self.sea.as_ref().map_or(0.0, |sea| sea.steepest()))
    }

    /// Four standard deviations of the height.
    #[cfg(feature = "render")]
    pub fn significant_height(&self) -> f32 {
        let placed =
            self.placed.harmonics().iter().map(|wave| wave.amplitude.powi(2) / 2.0).sum::<f64>();
        4.0 * (placed as f32).sqrt().hypot(self.sea.as_ref().map_or(0.0, |sea| sea.deviation()))
    }

    /// Whether the surface is the same at all times, but for the drift.
    #[cfg(feature = "render")]
    pub fn is_still(&self) -> bool {
        self.placed.is_still() && self.sea.as_ref().is_none_or(|sea| sea.is_flat())
    }
}
