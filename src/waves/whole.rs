//! All of a body's waves at one time: a sea, placed waves on top of it, and ripples on both.
//!
//! The placed waves move the water from where the sea has put it. Neither folds, so nor do both, and
//! a query undoes one after the other. Ripples only raise the water.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2, Vec3};

use super::{
    WaveSum,
    ripples::RippleFrame,
    sea::{SeaFrame, SeaPoint},
    weights::Weights,
};

#[derive(Clone, Default)]
pub(crate) struct Waves {
    pub time: f64,
    /// With the drift in their phases.
    pub placed: WaveSum,
    pub sea: Option<Arc<SeaFrame>>,
    pub ripples: RippleFrame,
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

    /// Half way to another, as far as [`Waves::velocity_under`] goes.
    pub fn midway(&self, other: &Self) -> Self {
        let sea = SeaPoint { offset: self.sea.offset.midpoint(other.sea.offset), ..self.sea };
        Self { carried: self.carried.midpoint(other.carried), sea, ..*self }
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
        self.add_ripples(position, None, point)
    }

    /// As [`point_over`](Self::point_over) for up to `N` points, with the same bits.
    ///
    /// It leaves out the ripples that `except` makes.
    #[inline]
    pub fn points_over<const N: usize>(
        &self,
        positions: &[DVec2],
        except: Option<u64>,
        mut take: impl FnMut(usize, WavePoint),
    ) {
        let (mut points, mut lattice) = ([WavePoint::default(); N], [DVec2::ZERO; N]);
        for ((point, lattice), position) in points.iter_mut().zip(&mut lattice).zip(positions) {
            *point = self.undo_placed(*position);
            *lattice = point.carried - self.drift;
        }
        let mut seas = [SeaPoint::default(); N];
        if let Some(sea) = &self.sea {
            sea.points_over(&lattice[..positions.len()], &mut seas);
        }
        for (index, ((point, sea), position)) in points.iter().zip(&seas).zip(positions).enumerate()
        {
            take(index, self.add_ripples(*position, except, WavePoint { sea: *sea, ..*point }));
        }
    }

    #[inline]
    fn add_ripples(&self, position: DVec2, except: Option<u64>, mut point: WavePoint) -> WavePoint {
        if !self.ripples.is_empty() {
            let (height, slope) = self.ripples.over(position, except);
            (point.sea.height, point.sea.slope) =
                (point.sea.height + height, point.sea.slope + slope);
        }
        point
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
    pub fn velocity_under(
        &self,
        point: &WavePoint,
        below: f32,
        depth: f32,
        except: Option<u64>,
    ) -> Vec3 {
        let sea = self.sea.as_ref().map(|sea| sea.velocity(point.rest() - self.drift, below));
        self.placed.velocity_at(point.carried, self.time, below, depth)
            + sea.unwrap_or_default()
            + Vec3::Y * self.ripples.rise(point.carried, below, except)
    }

    /// How far the water gets from where it rests, along each axis.
    pub fn reach(&self) -> Vec3 {
        self.placed.reach()
            + self.sea.as_ref().map_or(Vec3::ZERO, |sea| sea.reach())
            + Vec3::Y * self.ripples.reach()
    }

    /// How steep the surface gets.
    pub fn steepest(&self) -> f32 {
        self.placed.steepest(self.sea.as_ref().map_or(0.0, |sea| sea.steepest()))
            + self.ripples.steepest()
    }

    /// The mean of the waves' wavenumbers, by their energy. It says how fast they die away with depth.
    pub fn wavenumber(&self) -> f32 {
        let placed = self.placed.harmonics().iter();
        let moments = placed
            .map(|wave| DVec2::new(1.0, wave.wavevector.length()) * wave.amplitude.powi(2) / 2.0);
        let moments =
            moments.sum::<DVec2>() + self.sea.as_ref().map_or(DVec2::ZERO, |sea| sea.moments());
        (moments.y / moments.x.max(1e-12)) as f32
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
        self.placed.is_still()
            && self.ripples.is_empty()
            && self.sea.as_ref().is_none_or(|sea| sea.is_flat())
    }
}
