//! All of a body's waves at one time: a sea, placed waves on top of it, and ripples on both.
//!
//! The placed waves move the water from where the sea has put it. Neither folds, so nor do both, and
//! a query undoes one after the other. A shore and ripples only raise the water.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::{Level, dispatch};

use super::{
    WaveSum,
    point::decay,
    ripples::RippleFrame,
    sea::{SeaFrame, SeaPoint},
    shore::{LANES, Open, Places, Shore},
    weights::Weights,
};

#[derive(Clone, Default)]
pub(crate) struct Waves {
    pub time: f64,
    /// With the drift in their phases.
    pub placed: WaveSum,
    pub sea: Option<Arc<SeaFrame>>,
    pub shore: Option<Arc<Shore>>,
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
    /// Of water that has not moved sideways.
    pub fn unswayed(position: DVec2, height: f32, slope: Vec2) -> Self {
        let sea = SeaPoint { height, slope, ..Default::default() };
        Self { carried: position, sea, ..Default::default() }
    }

    /// What it is the surface over.
    pub fn position(&self) -> DVec2 {
        self.carried + Vec2::from(self.placed.shift).as_dvec2()
    }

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

    /// The height's gradient.
    #[inline]
    pub fn slope(&self) -> Vec2 {
        slope_of(self.normal())
    }

    /// The part of that which a material reads from textures.
    pub fn fine_slope(&self) -> Vec2 {
        self.sea.slope
    }
}

impl Waves {
    #[inline]
    pub fn point_over(&self, position: DVec2) -> WavePoint {
        let mut point = self.undo_placed(position);
        if let Some(sea) = &self.sea {
            point.sea = sea.point_over(point.carried - self.drift);
        }
        let mut points = [point];
        self.raise(&[position], None, &mut points);
        points[0]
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
        let points = &mut points[..positions.len()];
        points.iter_mut().zip(seas).for_each(|(point, sea)| point.sea = sea);
        self.raise(positions, except, points);
        for (index, point) in points.iter().enumerate() {
            take(index, *point);
        }
    }

    #[inline]
    fn raise(&self, positions: &[DVec2], except: Option<u64>, points: &mut [WavePoint]) {
        if self.shore.is_none() && self.ripples.is_empty() {
            return;
        }
        for (positions, points) in positions.chunks(LANES).zip(points.chunks_mut(LANES)) {
            let shares = self.shore.as_ref().and_then(|shore| shoal(shore, positions, points));
            for (lane, (position, point)) in positions.iter().zip(points).enumerate() {
                let (height, slope) = self.ripples.over(*position, except);
                let share = shares.map_or(1.0, |shares| shares[lane]);
                point.sea.height += share * height;
                point.sea.slope += share * slope;
            }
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
    pub fn velocity_under(
        &self,
        point: &WavePoint,
        below: f32,
        depth: f32,
        except: Option<u64>,
    ) -> Vec3 {
        let surf = self.shore.as_ref().and_then(|shore| {
            dispatch!(Level::new(), simd => shore.surf(simd, &Places::new(&[point.position()]), &Open::default()))
        });
        let left = surf.as_ref().map_or([1.0; 2], |surf| [surf.long[0], surf.chop[0]]);
        let sea = self.sea.as_ref().map(|sea| sea.velocity(point.rest() - self.drift, below, left));
        let surf = surf.map(|surf| {
            let (sideways, upwards) =
                decay(surf.wavenumber[0] * below.clamp(0.0, depth), surf.wavenumber[0] * depth);
            Vec3::from(surf.velocity.map(|lanes| lanes[0])) * Vec3::new(sideways, upwards, sideways)
        });
        let waves = self.placed.velocity_at(point.carried, self.time, below, depth) * left[0]
            + sea.unwrap_or_default()
            + surf.unwrap_or_default();
        waves + Vec3::Y * self.ripples.rise(point.carried, below, except)
    }

    /// How far the water gets from where it rests, along each axis.
    pub fn reach(&self) -> Vec3 {
        let (mut placed, mut sea) =
            (self.placed.reach(), self.sea.as_ref().map_or(Vec3::ZERO, |sea| sea.reach()));
        if self.shore.is_some() {
            // A sea's trains are few, so they never all crest at once as its thousands might.
            (placed.y, sea.y) = (placed.y * Shore::REACH, sea.y * Shore::REACH / 2.0);
        }
        placed + sea + Vec3::Y * self.ripples.reach()
    }

    /// How steep the surface gets.
    pub fn steepest(&self) -> f32 {
        let open = self.placed.steepest(self.sea.as_ref().map_or(0.0, |sea| sea.steepest()));
        let breaking = if self.shore.is_some() { (40.0 * open).min(1.0) } else { 0.0 };
        open + breaking + self.ripples.steepest()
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

/// Turns open water into that over the bed, and gives how much of any ripples each point has.
fn shoal(shore: &Shore, positions: &[DVec2], points: &mut [WavePoint]) -> Option<[f32; LANES]> {
    let mut open = Open::default();
    for (lane, point) in (0..LANES).zip(&*points) {
        (open.height[lane], open.chop[lane]) = (point.height(), point.sea.chop);
    }
    let surf = dispatch!(Level::new(), simd => shore.surf(simd, &Places::new(positions), &open))?;
    for (lane, point) in (0..LANES).zip(points).filter(|(lane, _)| surf.is_felt(*lane)) {
        point.sea.slope = surf.slope_on(lane, point.slope(), point.sea.chop_slope);
        point.sea.height = surf.height[lane];
        point.placed = Weights { shift: point.placed.shift, ..Default::default() };
    }
    Some(surf.ripples)
}

#[inline(always)]
fn slope_of(normal: Vec3) -> Vec2 {
    -normal.xz() / normal.y
}

#[cfg(feature = "render")]
#[inline(always)]
pub(crate) fn normal_of(slope: Vec2) -> Vec3 {
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}
