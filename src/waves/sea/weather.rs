//! A sea through its changes.

use std::{f64::consts::TAU, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Sea,
    conditions::Conditions,
    ladder::{Dispersion, RINGS},
    tick::{LOOKAHEAD, Recipe, TICK},
};

/// A clock this many seconds before a change is a client's that lags, and waits for it to start. One
/// further back has been set, and gets the change's result.
pub(crate) const MAX_LAG: f64 = 5.0;

/// Seconds for which the past is kept: for the ticks behind the present, and for clients that lag.
pub(crate) const MEMORY: f64 = 1.0;

/// What a sea remembers of its edits. It is empty for water that has no sea.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Weather(Vec<Spell>);

/// The sea from one edit to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Spell {
    sea: Option<Sea>,
    depth: f64,
    /// Those of [`Dispersion`], or none while they are all zero.
    anchors: Vec<f64>,
    ease: Option<Ease>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ease {
    start: f64,
    end: f64,
    /// Where the spell before had got to, once that has been forgotten.
    from: Option<Conditions>,
}

impl Spell {
    fn dispersion(&self) -> Dispersion {
        let mut dispersion = Dispersion::new(self.depth);
        for (edge, anchor) in dispersion.edges.iter_mut().zip(&self.anchors) {
            edge.anchor = *anchor;
        }
        dispersion
    }

    /// A new frequency would be multiplied by all the time so far. These anchors make those of
    /// `depth` apply from `time` on.
    fn anchors_for(&self, depth: f64, time: f64) -> Vec<f64> {
        if depth == self.depth {
            return self.anchors.clone();
        }
        let edges = self.dispersion().edges.into_iter().zip(Dispersion::new(depth).edges);
        edges.map(|(old, new)| old.angle(time) - new.angle(time)).collect()
    }

    fn start(&self) -> f64 {
        self.ease.as_ref().map_or(f64::NEG_INFINITY, |ease| ease.start)
    }
}

impl Weather {
    pub fn heads_for(&self, sea: Option<&Sea>, depth: f64) -> bool {
        self.0.last().map_or(sea.is_none(), |last| (last.sea.as_ref(), last.depth) == (sea, depth))
    }

    pub fn is_steady(&self) -> bool {
        self.0.last().is_none_or(|last| last.ease.is_none())
    }

    pub fn is_changing(&self, time: f64) -> bool {
        self.0.last().and_then(|last| last.ease.as_ref()).is_some_and(|ease| time < ease.end)
    }

    /// Heads for `sea` over `duration` seconds, from wherever the weather is at `time`.
    pub fn retarget(&mut self, sea: Option<&Sea>, depth: f64, time: f64, duration: f64) {
        let spells = &mut self.0;
        let (sea, flat) =
            (sea.cloned(), Spell { sea: None, depth, anchors: Vec::new(), ease: None });
        if duration == 0.0 {
            let present = spells.iter().rfind(|spell| spell.start() <= time).or(spells.first());
            let anchors = present.unwrap_or(&flat).anchors_for(depth, time);
            *spells = Vec::from_iter(sea.is_some().then_some(Spell { sea, anchors, ..flat }));
            return;
        }
        if spells.is_empty() {
            spells.push(flat);
        }
        // The ticks that show now must stay as they are. Of the edits within a tick, the last counts.
        let start = ((time + LOOKAHEAD) / TICK).ceil() * TICK;
        spells.truncate(spells.partition_point(|spell| spell.start() < start).max(1));
        let anchors = spells[spells.len() - 1].anchors_for(depth, start);
        let ease = Some(Ease { start, end: start + duration, from: None });
        spells.push(Spell { sea, depth, anchors, ease });
    }

    pub fn can_settle(&self, time: f64) -> bool {
        self.is_over(time) || self.outdated(time) > 0
    }

    /// Forgets what no longer shows at `time`, and changes that the clock was set back from.
    pub fn settle(&mut self, time: f64) {
        if self.is_over(time) {
            let last = self.0.pop().filter(|last| last.sea.is_some());
            self.0 = Vec::from_iter(last.map(|last| Spell { ease: None, ..last }));
        } else if let outdated @ 1.. = self.outdated(time) {
            let from = Conditions::clone(&self.periods()[outdated].from);
            self.0.drain(..outdated);
            if let Some(ease) = &mut self.0[0].ease {
                ease.from = Some(from);
            }
        }
    }

    fn is_over(&self, time: f64) -> bool {
        let ease = self.0.last().and_then(|last| last.ease.as_ref());
        ease.is_some_and(|ease| !(ease.start - MAX_LAG..ease.end + MEMORY).contains(&time))
    }

    /// How many spells gave way to another before all that is remembered.
    fn outdated(&self, time: f64) -> usize {
        self.0.partition_point(|spell| spell.start() + MEMORY < time).saturating_sub(1)
    }

    /// `None` if there is no sea.
    pub fn forecast(&self) -> Option<Forecast> {
        (!self.0.is_empty()).then(|| Forecast(self.periods().into()))
    }

    fn periods(&self) -> Vec<Period> {
        let mut periods: Vec<Period> = Vec::with_capacity(self.0.len());
        for spell in &self.0 {
            let dispersion = Arc::new(spell.dispersion());
            let to = Arc::new(Conditions::of(spell.sea.as_ref(), &dispersion));
            let (start, ease) = (spell.start(), spell.ease.as_ref());
            let from = match periods.last() {
                Some(before) => before.conditions(start),
                None => {
                    ease.and_then(|ease| ease.from.clone()).map_or_else(|| to.clone(), Arc::new)
                }
            };
            periods.push(Period {
                start,
                end: ease.map_or(start, |ease| ease.end),
                from,
                to,
                dispersion,
            });
        }
        periods
    }

    /// The sea and depth of each spell, for checking a stored state.
    pub fn settings(&self) -> impl ExactSizeIterator<Item = (Option<&Sea>, f64)> {
        self.0.iter().map(|spell| (spell.sea.as_ref(), spell.depth))
    }

    /// Whether edits could have made the rest of it. Anything else might put NaN in the surface.
    pub fn is_sound(&self) -> bool {
        let is_sound = |spell: &Spell| {
            [0, RINGS + 1].contains(&spell.anchors.len())
                && spell.anchors.iter().all(|anchor| anchor.abs() < TAU * 1e12)
                && spell.ease.as_ref().is_none_or(|ease| {
                    (0.0..=1e9).contains(&(ease.end - ease.start))
                        && ease.from.as_ref().is_none_or(Conditions::is_sound)
                })
        };
        self.0.iter().all(is_sound) && self.0.iter().skip(1).all(|spell| spell.ease.is_some())
    }
}

/// [`Weather`] with its spectra integrated, which gives the sea at any time.
#[derive(Clone, Debug)]
pub(crate) struct Forecast(Arc<[Period]>);

#[derive(Debug)]
struct Period {
    start: f64,
    end: f64,
    from: Arc<Conditions>,
    to: Arc<Conditions>,
    dispersion: Arc<Dispersion>,
}

impl Period {
    /// Linear, since a sea that was retargeted in every frame would never get going on an S-curve.
    fn conditions(&self, time: f64) -> Arc<Conditions> {
        if time >= self.end {
            self.to.clone()
        } else if time <= self.start {
            self.from.clone()
        } else {
            Arc::new(
                self.from.lerp(&self.to, ((time - self.start) / (self.end - self.start)) as f32),
            )
        }
    }
}

impl Forecast {
    pub fn recipe(&self, cascade: usize, time: f64) -> Recipe {
        let period = self.period(time);
        let (conditions, mut dispersion) = (period.conditions(time), period.dispersion.clone());
        if conditions.depth != dispersion.depth {
            Arc::make_mut(&mut dispersion).widen_orbits(conditions.depth);
        }
        Recipe::new(cascade, time, conditions, dispersion)
    }

    pub(super) fn conditions(&self, time: f64) -> Arc<Conditions> {
        self.period(time).conditions(time)
    }

    fn period(&self, time: f64) -> &Period {
        self.0.iter().rfind(|period| period.start < time).unwrap_or(&self.0[0])
    }

    /// Whether this is a clone of `other`.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
