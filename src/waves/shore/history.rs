//! Eases a body's surf from one version of the ground to the next, at times that the clock alone decides.
//!
//! A change starts at a whole second, and takes a second. So all the edits of that second are one change, there
//! is time to trace it in the background, and a replay or a peer that has the same edits has the same water.

use std::sync::Arc;

use super::Coast;
use crate::waves::fade::Fade;

/// The seconds that a change takes, and the least that it waits.
const DURATION: f64 = 1.0;
const NOTICE: f64 = 0.5;

/// A version with no ground is `None`.
#[derive(Clone, Default)]
pub(crate) struct CoastHistory {
    settled: Option<Arc<Coast>>,
    /// The oldest is first.
    changes: Vec<(Fade, Option<Arc<Coast>>)>,
}

impl CoastHistory {
    pub fn at_rest(coast: Option<Arc<Coast>>) -> Self {
        Self { settled: coast, changes: Vec::new() }
    }

    pub fn latest(&self) -> Option<&Arc<Coast>> {
        self.changes.last().map_or(&self.settled, |(_, coast)| coast).as_ref()
    }

    /// Takes up an edit that was made at `time`.
    pub fn change(&mut self, coast: Option<Arc<Coast>>, time: f64) {
        self.trim(time);
        let start = ((time + NOTICE) / DURATION).ceil() * DURATION;
        self.changes.retain(|(fade, _)| fade.start < start);
        self.changes.push((Fade { start, end: start + DURATION }, coast));
    }

    /// The version that is fading out and the one that is fading in, with the share of the second.
    pub(super) fn at(&self, time: f64) -> ([Option<&Arc<Coast>>; 2], f32) {
        let has_ended = |fade: &Fade| time >= fade.end || fade.is_over(time);
        let ended = self.changes.iter().rposition(|(fade, _)| has_ended(fade));
        let old = ended.map_or(&self.settled, |index| &self.changes[index].1).as_ref();
        match self.changes.get(ended.map_or(0, |index| index + 1)) {
            Some((fade, new)) if time > fade.start => {
                let progress = fade.progress(time) as f32;
                ([old, new.as_ref()], progress * progress * (3.0 - 2.0 * progress))
            }
            _ => ([old, None], 0.0),
        }
    }

    /// The next version, once no edit can replace it.
    pub(super) fn upcoming(&self, time: f64) -> Option<&Arc<Coast>> {
        let next =
            self.changes.iter().find(|(fade, _)| (fade.start - NOTICE..fade.start).contains(&time));
        next?.1.as_ref()
    }

    pub fn is_at_rest(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether [`trim`](Self::trim) would do anything.
    pub fn needs_trimming(&self, time: f64) -> bool {
        self.changes.iter().any(|(fade, _)| fade.is_over(time))
    }

    /// Forgets the versions that are too old to be asked for.
    pub fn trim(&mut self, time: f64) {
        if let Some(last) = self.changes.iter().rposition(|(fade, _)| fade.is_over(time)) {
            self.settled = self.changes.drain(..=last).next_back().and_then(|(_, coast)| coast);
        }
    }

    /// Frees the tables that have not been read over several calls of this.
    pub fn age(&self) {
        let changes = self.changes.iter().map(|(_, coast)| coast);
        changes.chain([&self.settled]).flatten().for_each(|coast| coast.age());
    }
}
