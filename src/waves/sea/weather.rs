//! The history of a sea's edits, and the interpolation between their spectra.

use std::{
    f64::consts::TAU,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hasher},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    CascadeSpectrum, Sea,
    cascades::{Dispersion, LOOKAHEAD, RINGS, TICK},
    conditions::Conditions,
};
use crate::waves::fade::{Fade, MEMORY};

/// What a sea remembers of its edits. It is empty for water that has no sea.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Weather(Vec<WeatherChange>);

/// The sea from one edit to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Spell")]
struct WeatherChange {
    sea: Option<Sea>,
    depth: f64,
    /// The phase offset of each edge of the [`Dispersion`], or none while all are zero.
    anchors: Vec<f64>,
    ease: Option<Ease>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ease {
    start: f64,
    end: f64,
    /// Where the change before had got to, once that has been forgotten.
    from: Option<Conditions>,
}

impl WeatherChange {
    fn dispersion(&self) -> Dispersion {
        let mut dispersion = Dispersion::new(self.depth);
        for (edge, anchor) in dispersion.edges.iter_mut().zip(&self.anchors) {
            edge.anchor = *anchor;
        }
        dispersion
    }

    /// The phase offsets that keep waves continuous when the depth changes at `time`. Without them, a
    /// new frequency would be multiplied by all the time so far.
    fn anchors_for(&self, depth: f64, time: f64) -> Vec<f64> {
        if depth == self.depth {
            return self.anchors.clone();
        }
        let edges = self.dispersion().edges.into_iter().zip(Dispersion::new(depth).edges);
        edges.map(|(old, new)| old.angle(time) - new.angle(time)).collect()
    }

    /// Weather that has always been so has an empty fade, infinitely long ago.
    fn fade(&self) -> Fade {
        let (start, end) =
            self.ease.as_ref().map_or((f64::MIN, f64::MIN), |ease| (ease.start, ease.end));
        Fade { start, end }
    }
}

impl Weather {
    pub fn heads_for(&self, sea: Option<&Sea>, depth: f64) -> bool {
        self.0.last().map_or(sea.is_none(), |last| (last.sea.as_ref(), last.depth) == (sea, depth))
    }

    fn is_steady(&self) -> bool {
        self.0.last().is_none_or(|last| last.ease.is_none())
    }

    pub fn is_changing(&self, time: f64) -> bool {
        self.0.last().is_some_and(|last| time < last.fade().end)
    }

    /// Heads for `sea` over `duration` seconds, from wherever the weather is at `time`.
    pub fn retarget(&mut self, sea: Option<&Sea>, depth: f64, time: f64, duration: f64) {
        let changes = &mut self.0;
        let (sea, flat) =
            (sea.cloned(), WeatherChange { sea: None, depth, anchors: Vec::new(), ease: None });
        if duration == 0.0 {
            let present =
                changes.iter().rfind(|change| change.fade().start <= time).or(changes.first());
            let anchors = present.unwrap_or(&flat).anchors_for(depth, time);
            *changes =
                Vec::from_iter(sea.is_some().then_some(WeatherChange { sea, anchors, ..flat }));
            return;
        }
        if changes.is_empty() {
            changes.push(flat);
        }
        // The ticks that show now must stay as they are. Of the edits within a tick, the last counts.
        let start = ((time + LOOKAHEAD) / TICK).ceil() * TICK;
        changes.truncate(changes.partition_point(|change| change.fade().start < start).max(1));
        let anchors = changes[changes.len() - 1].anchors_for(depth, start);
        let ease = Some(Ease { start, end: start + duration, from: None });
        changes.push(WeatherChange { sea, depth, anchors, ease });
    }

    pub fn can_settle(&self, time: f64) -> bool {
        self.is_over(time) || self.outdated(time) > 0
    }

    /// Forgets what no longer shows at `time`, and changes that the clock was set back from.
    pub fn settle(&mut self, time: f64) {
        if self.is_over(time) {
            let last = self.0.pop().filter(|last| last.sea.is_some());
            self.0 = Vec::from_iter(last.map(|last| WeatherChange { ease: None, ..last }));
        } else if let outdated @ 1.. = self.outdated(time) {
            let from = Conditions::clone(&self.periods()[outdated].from);
            self.0.drain(..outdated);
            if let Some(ease) = &mut self.0[0].ease {
                ease.from = Some(from);
            }
        }
    }

    fn is_over(&self, time: f64) -> bool {
        !self.is_steady() && self.0.last().is_some_and(|last| last.fade().is_over(time))
    }

    /// How many changes were superseded more than [`MEMORY`] seconds ago.
    fn outdated(&self, time: f64) -> usize {
        self.0.partition_point(|change| change.fade().start + MEMORY < time).saturating_sub(1)
    }

    /// `None` if there is no sea.
    pub fn forecast(&self) -> Option<Forecast> {
        (!self.0.is_empty()).then(|| Forecast(self.periods().into()))
    }

    fn periods(&self) -> Vec<Period> {
        let mut periods: Vec<Period> = Vec::with_capacity(self.0.len());
        for change in &self.0 {
            let dispersion = Arc::new(change.dispersion());
            let to = Arc::new(Conditions::of(change.sea.as_ref(), &dispersion));
            let (fade, ease) = (change.fade(), change.ease.as_ref());
            let stored = || ease.and_then(|ease| ease.from.clone()).map(Arc::new);
            let from = periods.last().map(|before| before.conditions(fade.start)).or_else(stored);
            let from = from.unwrap_or_else(|| to.clone());
            let fingerprints = [&from, &to].map(|conditions| {
                let mut hasher = DefaultHasher::new();
                conditions.hash_into(&mut hasher);
                hasher.write(bytemuck::cast_slice(&change.anchors));
                hasher.write_u64(change.depth.to_bits());
                hasher.finish()
            });
            periods.push(Period { fade, from, to, dispersion, fingerprints });
        }
        periods
    }

    /// The sea and depth of each change, for checking a stored state.
    pub fn settings(&self) -> impl ExactSizeIterator<Item = (Option<&Sea>, f64)> {
        self.0.iter().map(|change| (change.sea.as_ref(), change.depth))
    }

    /// Whether the offsets and fades are valid. Anything else might put NaN in the surface.
    pub fn is_sound(&self) -> bool {
        let is_sound = |change: &WeatherChange| {
            [0, RINGS + 1].contains(&change.anchors.len())
                && change.anchors.iter().all(|anchor| anchor.abs() < TAU * 1e12)
                && change.ease.as_ref().is_none_or(|ease| {
                    (0.0..=1e9).contains(&(ease.end - ease.start))
                        && ease.from.as_ref().is_none_or(Conditions::is_sound)
                })
        };
        self.0.iter().all(is_sound) && self.0.iter().skip(1).all(|change| change.ease.is_some())
    }
}

/// [`Weather`] with its spectra integrated, which gives the sea at any time.
#[derive(Clone, Debug)]
pub(crate) struct Forecast(Arc<[Period]>);

#[derive(Debug)]
struct Period {
    fade: Fade,
    from: Arc<Conditions>,
    to: Arc<Conditions>,
    dispersion: Arc<Dispersion>,
    /// Hashes of `from` and of `to`, each with the dispersion.
    fingerprints: [u64; 2],
}

impl Period {
    fn conditions(&self, time: f64) -> Arc<Conditions> {
        match self.fade.progress(time) {
            0.0 => self.from.clone(),
            1.0 => self.to.clone(),
            progress => Arc::new(self.from.lerp(&self.to, progress as f32)),
        }
    }
}

impl Forecast {
    /// A hash of all that the sea's spectra depend on at a time.
    pub(super) fn fingerprint(&self, time: f64) -> u64 {
        let Period { fade, fingerprints, .. } = self.period(time);
        match fade.progress(time) {
            0.0 => fingerprints[0],
            1.0 => fingerprints[1],
            progress => BuildHasherDefault::<DefaultHasher>::new()
                .hash_one((fingerprints, progress.to_bits())),
        }
    }

    pub fn spectrum(&self, cascade: usize, time: f64) -> CascadeSpectrum {
        let period = self.period(time);
        let (conditions, mut dispersion) = (period.conditions(time), period.dispersion.clone());
        if conditions.depth != dispersion.depth {
            Arc::make_mut(&mut dispersion).widen_orbits(conditions.depth);
        }
        CascadeSpectrum::new(cascade, time, conditions, dispersion)
    }

    pub(super) fn conditions(&self, time: f64) -> Arc<Conditions> {
        self.period(time).conditions(time)
    }

    fn period(&self, time: f64) -> &Period {
        self.0.iter().rfind(|period| period.fade.start < time).unwrap_or(&self.0[0])
    }

    /// Whether this is a clone of `other`.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
