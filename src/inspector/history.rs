//! Undo and redo. Only the inspector's own edits count, so a game can go on changing the weather.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::Water;

/// Edits that can be undone, for each body.
const DEPTH: usize = 200;

#[derive(Default)]
pub(super) struct History {
    stories: EntityHashMap<Story>,
    /// Whether a drag or some typing has already been noted.
    is_in_gesture: bool,
}

pub(super) struct Story {
    pub first: Water,
    past: Vec<Water>,
    undone: Vec<Water>,
}

impl History {
    pub fn of(&mut self, body: Entity, water: &Water) -> &mut Story {
        self.stories.entry(body).or_insert_with(|| Story {
            first: water.clone(),
            past: Vec::new(),
            undone: Vec::new(),
        })
    }

    /// Takes the water as it is before any edit of this frame. While a button or a field `is_held`, they are one.
    pub fn note(&mut self, body: Entity, water: &Water, is_edited: bool, is_held: bool) {
        if is_edited && !self.is_in_gesture {
            let Story { past, undone, .. } = self.of(body, water);
            past.drain(..(past.len() + 1).saturating_sub(DEPTH));
            past.push(water.clone());
            undone.clear();
        }
        self.is_in_gesture = is_held && (self.is_in_gesture || is_edited);
    }

    pub fn retain(&mut self, exists: impl Fn(Entity) -> bool) {
        self.stories.retain(|body, _| exists(*body));
    }
}

impl Story {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self, water: &mut Water) -> bool {
        self.past.pop().map(|past| self.undone.push(std::mem::replace(water, past))).is_some()
    }

    pub fn redo(&mut self, water: &mut Water) -> bool {
        self.undone.pop().map(|undone| self.past.push(std::mem::replace(water, undone))).is_some()
    }
}
