//! The water of an entity as it was last accepted, which sleeps while nobody looks or asks.

use std::{
    ops::Deref,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU8, Ordering},
    },
};

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{Moment, Plan, Water, bed::Footing, site::Measured};

/// Steps for which a body is kept up with the clock after it was last wanted: about a second.
const WAKEFULNESS: u8 = u8::MAX;

/// The last good water of an entity.
#[derive(Component)]
pub(crate) struct Body {
    pub settings: Water,
    /// As of the last step that it was awake for. Only its time goes stale.
    pub now: Moment,
    /// A box of the world that it lies well within. Endless water has none.
    pub charted: Option<Rect>,
    /// That of `settings`, which `now` has too unless its transform is refused.
    pub(super) plan: Plan,
    /// What `now` comes from.
    pub(super) followed: Followed,
    pub(super) footing: Footing,
    /// Of a river's source and mouth.
    pub(super) joints: [Option<Measured>; 2],
    /// The last that was asked for at any other time, whose ticks the next may share.
    other: Mutex<Other>,
    steps_awake: AtomicU8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Followed {
    pub state: Tick,
    pub bed: Tick,
    pub terrain: u64,
    pub transform: GlobalTransform,
}

#[derive(Default)]
struct Other {
    moment: Option<Arc<Moment>>,
    /// Whether it was made since the last step.
    is_current: bool,
}

/// A body as its last step left it or, if it sleeps or the clock has been set since, worked out afresh.
pub(crate) enum Present<'a> {
    Stepped(&'a Moment),
    Fresh(Arc<Moment>),
}

impl Deref for Present<'_> {
    type Target = Moment;

    #[inline]
    fn deref(&self) -> &Moment {
        match self {
            Self::Stepped(moment) => moment,
            Self::Fresh(moment) => moment,
        }
    }
}

impl Body {
    pub(super) fn new(settings: Water, now: Moment, followed: Followed) -> Self {
        let (charted, footing, joints, other) = default();
        Self {
            settings,
            plan: now.plan.clone(),
            now,
            charted,
            followed,
            footing,
            joints,
            other,
            steps_awake: WAKEFULNESS.into(),
        }
    }

    /// The body at the clock's time. That keeps it awake.
    #[inline]
    pub fn present(&self, time: f64) -> Present<'_> {
        self.keep_awake();
        if self.now.waves.time == time {
            Present::Stepped(&self.now)
        } else {
            Present::Fresh(self.at(time))
        }
    }

    /// The body at any time.
    pub fn at(&self, time: f64) -> Arc<Moment> {
        let Other { moment, is_current } =
            &mut *self.other.lock().unwrap_or_else(PoisonError::into_inner);
        let known = moment.clone().filter(|moment| *is_current && moment.waves.time == time);
        let found = known.unwrap_or_else(|| Arc::new(self.now.at(time, moment.as_deref())));
        (*moment, *is_current) = (Some(found.clone()), true);
        found
    }

    #[inline]
    pub fn keep_awake(&self) {
        // Threads that only read share the cache line.
        if self.steps_awake.load(Ordering::Relaxed) < WAKEFULNESS {
            self.steps_awake.store(WAKEFULNESS, Ordering::Relaxed);
        }
    }

    /// Brings `now` up to the clock, between steps.
    pub fn wake(&mut self, time: f64) {
        self.keep_awake();
        if self.now.waves.time != time {
            self.now.go_to(time);
        }
    }

    /// Counts a step, and says whether it can be slept through.
    pub(super) fn dozes(&mut self) -> bool {
        let steps = self.steps_awake.get_mut();
        *steps = steps.saturating_sub(1);
        *steps == 0
    }

    pub(super) fn forget_other_times(&mut self) {
        self.other.get_mut().unwrap_or_else(PoisonError::into_inner).is_current = false;
    }

    /// Gives it a new box if it has left its old one, and says so.
    pub(super) fn rechart(&mut self) -> bool {
        let (now, old) = (&self.now, self.charted);
        let cover = (!now.pose.is_endless()).then(|| now.pose.cover(now.half_cover().as_vec2()));
        let fits = match (cover, old) {
            (Some(cover), Some(old)) => {
                old.union(cover) == old && old.width() < 4.0 * cover.width()
            }
            (cover, old) => cover == old,
        };
        if !fits {
            // Loose, so that a pool on a ship needs a new one only now and then.
            let slack = |it: Rect| 0.25 * it.size().min_element() + 1e-5 * it.center().length();
            self.charted = cover.map(|cover| cover.inflate(slack(cover)));
        }
        !fits
    }
}
