//! The water of an entity as the step last accepted it. Its frame is composed only if something reads it.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;

use super::{basin::Basin, forcing::Forcing, frame::BodyFrame, model::BodyModel};
use crate::{
    parallel::lock,
    settings::Water,
    waves::shore::{Coast, CoastHistory},
};

/// The last good water of an entity.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Body {
    pub settings: Arc<Water>,
    pub now: LazyFrame,
    /// A box of the world that it lies well within. Endless water has none.
    pub cover: Option<Rect>,
}

/// A body at one time.
#[derive(Clone)]
pub(crate) struct LazyFrame {
    pub model: Arc<BodyModel>,
    pub time: f64,
    is_live: bool,
    frame: OnceLock<Arc<BodyFrame>>,
}

impl LazyFrame {
    pub fn new(model: Arc<BodyModel>, time: f64, is_live: bool) -> Self {
        Self { model, time, is_live, frame: OnceLock::new() }
    }

    pub fn moved_to(&self, time: f64) -> Self {
        if time == self.time { self.clone() } else { Self::new(self.model.clone(), time, false) }
    }

    #[inline]
    pub fn get(&self) -> &Arc<BodyFrame> {
        self.frame.get_or_init(|| self.model.frame(self.time, self.is_live))
    }

    /// The frame at a time that is usually this one's.
    #[inline]
    pub fn at(&self, time: f64) -> Cow<'_, Arc<BodyFrame>> {
        if time == self.time {
            Cow::Borrowed(self.get())
        } else {
            Cow::Owned(self.model.frame(time, false))
        }
    }
}

impl Body {
    #[inline]
    pub fn basin(&self) -> &Arc<Basin> {
        &self.now.model.basin
    }

    /// As of the last step.
    #[cfg(feature = "render")]
    pub fn frame(&self) -> &BodyFrame {
        self.now.get()
    }

    /// A step that is being replayed reads the forcing that it had the first time.
    pub(super) fn advance(&mut self, time: f64, is_replaying: bool) {
        if time != self.now.time {
            (self.now.time, self.now.frame) = (time, OnceLock::new());
        }
        if !is_replaying && self.now.model.forcing.needs_trimming(time) {
            self.edit().forcing.trim(time);
        }
        if !is_replaying && self.now.model.coasts.needs_trimming(time) {
            self.edit_surface().coasts.trim(time);
        }
    }

    /// Eases the surf over to this ground, if it is new. A clock that `is_paused` cannot wait for that.
    pub(super) fn follow_ground(&mut self, coast: Option<Arc<Coast>>, is_paused: bool) {
        let time = self.now.time;
        if coast.as_ref() != self.now.model.coasts.latest() {
            let coasts = &mut self.edit_surface().coasts;
            if is_paused {
                *coasts = CoastHistory::at_rest(coast)
            } else {
                coasts.change(coast, time)
            }
        }
    }

    #[cfg(feature = "inspector")]
    pub fn custom_wave_names(&self) -> impl Iterator<Item = &'static str> {
        self.forcing().custom.iter().map(|wave| wave.type_name)
    }

    pub(super) fn forcing(&self) -> &Forcing {
        &self.now.model.forcing.present
    }

    /// The forcing from now on.
    pub(super) fn edit_forcing(&mut self) -> &mut Forcing {
        let time = self.now.time;
        self.edit_surface().forcing.edit(time)
    }

    /// The model, for a change that moves no vertex in the body's own frame.
    pub(super) fn edit(&mut self) -> &mut BodyModel {
        self.now.frame.take();
        let model = Arc::make_mut(&mut self.now.model);
        model.edits += 1;
        model
    }

    /// The model, for a change that the meshes must be written again for.
    pub(super) fn edit_surface(&mut self) -> &mut BodyModel {
        let model = self.edit();
        model.revision += 1;
        model
    }

    /// Gives it a new box if it has left its old one, and says so.
    pub(super) fn update_cover(&mut self) -> bool {
        let (basin, old) = (self.basin(), self.cover);
        let half = basin.half_size().as_vec2() + self.forcing().waves.state.max_sway();
        let cover = (!basin.pose.is_endless()).then(|| basin.pose.cover(half));
        let fits = match (cover, old) {
            (Some(cover), Some(old)) => {
                old.union(cover) == old && old.width() < 4.0 * cover.width()
            }
            (cover, old) => cover == old,
        };
        if !fits {
            // Loose, so that a pool on a ship needs a new one only now and then.
            let slack = |it: Rect| 0.25 * it.size().min_element() + 1e-5 * it.center().length();
            self.cover = cover.map(|cover| cover.inflate(slack(cover)));
        }
        !fits
    }
}

/// Frees what was computed for each body that has not been read since the last time that this ran.
pub(super) fn evict(mut bodies: Query<&mut Body>) {
    for mut body in &mut bodies {
        // The next reader then goes to the cache, which notes it.
        body.now.frame.take();
        let model = &body.now.model;
        let mut cache = lock(&model.cache);
        if !std::mem::take(&mut cache.was_read) {
            cache.frames = default();
            drop(cache);
            for joined in
                model.joints.iter().flatten().filter(|it| Arc::strong_count(&it.other.cache) == 1)
            {
                lock(&joined.other.cache).frames = default();
            }
        }
        model.coasts.age();
    }
}
