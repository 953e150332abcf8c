//! Undo and redo. Only the inspector's own edits count, so a game can go on changing the weather.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    reflect::{ReflectMut, ReflectRef},
};

use crate::Water;

/// The most edits that can be undone, for each body.
const DEPTH: usize = 200;

#[derive(Default)]
pub(super) struct History {
    bodies: EntityHashMap<EditHistory>,
    /// Whether the last edit is a drag or some typing that is still going on.
    pub is_in_gesture: bool,
}

pub(super) struct EditHistory {
    pub initial: Water,
    past: Vec<Edit>,
    undone: Vec<Edit>,
}

struct Edit {
    before: Water,
    after: Water,
}

impl History {
    pub fn of(&mut self, body: Entity, water: &Water) -> &mut EditHistory {
        let new = || EditHistory { initial: water.clone(), past: Vec::new(), undone: Vec::new() };
        self.bodies.entry(body).or_insert_with(new)
    }

    pub fn record(&mut self, body: Entity, before: &Water, after: &Water) {
        let continues = std::mem::replace(&mut self.is_in_gesture, true);
        let EditHistory { past, undone, .. } = self.of(body, before);
        undone.clear();
        let before = past.pop_if(|_| continues).map_or_else(|| before.clone(), |edit| edit.before);
        past.drain(..(past.len() + 1).saturating_sub(DEPTH));
        past.push(Edit { before, after: after.clone() });
    }

    pub fn retain(&mut self, exists: impl Fn(Entity) -> bool) {
        self.bodies.retain(|body, _| exists(*body));
    }
}

impl EditHistory {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self, water: &mut Water) -> bool {
        let edit = self.past.pop().inspect(|edit| replay(water, &edit.after, &edit.before));
        edit.map(|edit| self.undone.push(edit)).is_some()
    }

    pub fn redo(&mut self, water: &mut Water) -> bool {
        let edit = self.undone.pop().inspect(|edit| replay(water, &edit.before, &edit.after));
        edit.map(|edit| self.past.push(edit)).is_some()
    }
}

/// Changes in `live` what differs between `from` and `to`, and nothing else.
fn replay(live: &mut dyn PartialReflect, from: &dyn PartialReflect, to: &dyn PartialReflect) {
    if from.reflect_partial_eq(to) == Some(true) {
        return;
    }
    match (live.reflect_mut(), from.reflect_ref(), to.reflect_ref()) {
        (ReflectMut::Struct(live), ReflectRef::Struct(from), ReflectRef::Struct(to)) => {
            for i in 0..live.field_len() {
                replay_field(live.field_at_mut(i), from.field_at(i).zip(to.field_at(i)));
            }
        }
        (ReflectMut::Enum(live), ReflectRef::Enum(from), ReflectRef::Enum(to))
            if [from.variant_index(), to.variant_index()] == [live.variant_index(); 2] =>
        {
            for i in 0..live.field_len() {
                replay_field(live.field_at_mut(i), from.field_at(i).zip(to.field_at(i)));
            }
        }
        _ => {
            let value = to.reflect_clone().expect("every setting can be cloned");
            let live = live.try_as_reflect_mut().expect("no setting is dynamic");
            live.set(value).expect("both are the same field of a `Water`");
        }
    }
}

fn replay_field(
    live: Option<&mut dyn PartialReflect>,
    change: Option<(&dyn PartialReflect, &dyn PartialReflect)>,
) {
    if let Some((live, (from, to))) = live.zip(change) {
        replay(live, from, to);
    }
}
