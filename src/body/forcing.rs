//! What drives a body's surface, now and over the last second.

use std::{collections::VecDeque, sync::Arc};

use super::{
    layers::{CustomWave, ModifierSet},
    state::WaveModel,
};
use crate::waves::fade::{MAX_LAG, MEMORY};

/// The most edits that are remembered, for a clock so slow that a second of it spans more.
const MAX_EDITS: usize = 512;

/// What a body's waves and local layers are made from.
#[derive(Clone)]
pub(super) struct Forcing {
    pub waves: Arc<WaveModel>,
    pub modifiers: Option<Arc<ModifierSet>>,
    pub custom: Vec<CustomWave>,
}

/// It lets a rollback, or a query of the recent past, read what was there at the time.
#[derive(Clone)]
pub(super) struct ForcingHistory {
    pub present: Forcing,
    /// Each with the time at which it was replaced. The oldest is first.
    past: VecDeque<(f64, Forcing)>,
}

impl ForcingHistory {
    pub fn new(waves: Arc<WaveModel>) -> Self {
        Self {
            present: Forcing { waves, modifiers: None, custom: Vec::new() },
            past: VecDeque::new(),
        }
    }

    /// A clock that has been set back further than a client lags gets the present.
    pub fn at(&self, time: f64) -> &Forcing {
        let then = self.past.get(self.past.partition_point(|(until, _)| *until <= time));
        then.filter(|(until, _)| time > until - MAX_LAG)
            .map_or(&self.present, |(_, forcing)| forcing)
    }

    /// The forcing from `time` on.
    pub fn edit(&mut self, time: f64) -> &mut Forcing {
        self.trim(time);
        if self.past.back().is_none_or(|(until, _)| *until < time) {
            self.past.push_back((time, self.present.clone()));
        }
        &mut self.present
    }

    /// Whether [`trim`](Self::trim) would do anything.
    pub fn needs_trimming(&self, time: f64) -> bool {
        let ends = self.past.front().zip(self.past.back());
        ends.is_some_and(|((oldest, _), (newest, _))| *oldest < time - MEMORY || *newest > time)
    }

    /// Forgets what is too old, and makes the present hold from `time` on.
    pub fn trim(&mut self, time: f64) {
        self.past.truncate(self.past.partition_point(|(until, _)| *until < time) + 1);
        self.past.back_mut().into_iter().for_each(|(until, _)| *until = until.min(time));
        let stale = self.past.partition_point(|(until, _)| *until < time - MEMORY);
        self.past.drain(..stale.max(self.past.len().saturating_sub(MAX_EDITS)));
    }
}
