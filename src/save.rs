//! All of the water's state as one value, for saved games, late joiners and rollback.

use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{
    body::{
        Body, BodyIndex, ModifierIntake, ModifierState, PackedRipples, Ripples, StepNow,
        WaterClock, WaveState,
    },
    buoyancy::{HullForces, HullHistory},
    checked::checked_serde,
    settings::{SettingError, Water, WaterModifier, check},
};

/// The clock, each body with its waves and ripples, each modifier, and what each hull remembers.
///
/// It implements serde's traits, and a damaged one fails to deserialise. It leaves out what is the
/// game's own: rigid bodies, transforms, terrain, [`WaveLayer`](crate::WaveLayer)s and the
/// [`WaterOrigin`](crate::WaterOrigin).
///
/// Capture and restore it at the same point of a fixed step, and a replay has the same bits.
///
/// ```
/// # use bevy::{ecs::entity::EntityHashMap, prelude::*};
/// # use bevy_swell::prelude::*;
/// # let [mut server, mut client] = [(); 2].map(|()| App::new());
/// # for app in [&mut server, &mut client] { app.add_plugins((MinimalPlugins, WaterPlugin)); }
/// server.world_mut().spawn(Water::ocean());
/// let save = WaterSave::capture(server.world_mut());
///
/// // From the server's entities to the client's. The ocean is missing, so it is spawned and added.
/// let mut entities = EntityHashMap::new();
/// save.restore_mapped(client.world_mut(), &mut entities);
/// assert_eq!(entities.len(), 1);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct WaterSave {
    version: u32,
    clock: WaterClock,
    bodies: Vec<SavedBody>,
    /// One that is fading out after it was removed has no entity.
    modifiers: Vec<(Option<Entity>, ModifierState)>,
    hulls: Vec<(Entity, (HullForces, HullHistory))>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedBody {
    entity: Entity,
    /// In the world. It is used only if the body has to be spawned.
    transform: Transform,
    water: Water,
    state: WaveState,
    ripples: SavedRipples,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum SavedRipples {
    Exact(Ripples),
    Packed(PackedRipples),
}

impl SavedRipples {
    fn unpack(&self) -> Result<Ripples, SettingError> {
        match self {
            Self::Exact(ripples) => Ok(ripples.clone()),
            Self::Packed(packed) => packed.unpack(),
        }
    }
}

checked_serde!(WaterSave => WaterSave::validate);

impl WaterSave {
    const VERSION: u32 = 1;

    /// Takes up any edits that are waiting, and copies the water. A body whose settings were refused has its last good ones.
    ///
    /// # Panics
    ///
    /// If the app has no [`WaterPlugin`](crate::WaterPlugin).
    pub fn capture(world: &mut World) -> Self {
        world.run_schedule(StepNow);
        let body =
            |(entity, body, state, ripples): (Entity, &Body, &WaveState, &Ripples)| SavedBody {
                entity,
                transform: body.basin().pose.to_transform(),
                water: Water::clone(&body.settings),
                state: state.clone(),
                ripples: SavedRipples::Exact(ripples.clone()),
            };
        let modifier = |(entity, intake, is_alive): (Entity, &ModifierIntake, bool)| {
            Some((is_alive.then_some(entity), intake.state.clone()?))
        };
        Self {
            version: Self::VERSION,
            clock: world.resource::<WaterClock>().clone(),
            bodies: world
                .query::<(Entity, &Body, &WaveState, &Ripples)>()
                .iter(world)
                .map(body)
                .collect(),
            modifiers: world
                .query::<(Entity, &ModifierIntake, Has<WaterModifier>)>()
                .iter(world)
                .filter_map(modifier)
                .collect(),
            hulls: world
                .query::<(Entity, &HullForces, &HullHistory)>()
                .iter(world)
                .map(|(entity, forces, history)| (entity, (*forces, *history)))
                .collect(),
        }
    }

    /// Makes it small enough to send to a player who joins: each field of ripples takes 23 kB in a binary format, and not 400.
    ///
    /// They are then right to about a tenth of their height, and the error dies away with them. All else stays exact.
    #[must_use]
    pub fn compact(mut self) -> Self {
        for SavedBody { ripples, .. } in &mut self.bodies {
            if let SavedRipples::Exact(exact) = ripples {
                *ripples = SavedRipples::Packed(PackedRipples::new(exact));
            }
        }
        self
    }

    /// Puts the water back in the world that it was captured from, as a rollback does.
    ///
    /// A body or a modifier that has been despawned since is spawned again. Any that has been spawned since is left alone.
    pub fn restore(&self, world: &mut World) {
        let modifiers = self.modifiers.iter().filter_map(|(entity, _)| *entity);
        let all = self
            .bodies
            .iter()
            .map(|body| body.entity)
            .chain(modifiers)
            .chain(self.hulls.iter().map(|(entity, _)| *entity));
        self.restore_mapped(world, &mut all.map(|entity| (entity, entity)).collect());
    }

    /// Puts the water into any world. `entities` maps the saved entities to those of this world.
    ///
    /// A body or a modifier that it lacks is spawned and added to it. A hull that it lacks is skipped, and its wake dies away.
    /// Queries give the restored water at once.
    pub fn restore_mapped(&self, world: &mut World, entities: &mut EntityHashMap<Entity>) {
        entities.retain(|_, entity| world.get_entity(*entity).is_ok());
        let bodies = self.bodies.iter().map(|body| (Some(body.entity), body.transform));
        for (saved, transform) in bodies
            .chain(self.modifiers.iter().map(|(entity, state)| (*entity, state.transform.into())))
        {
            if let Some(saved) = saved {
                entities.entry(saved).or_insert_with(|| world.spawn(transform).id());
            }
        }
        let map = &mut Mapper(entities);
        world.insert_resource(self.clock.clone());
        for SavedBody { entity, water, state, ripples, .. } in self.bodies.iter().cloned() {
            let mut ripples = ripples.unpack().expect("a save is checked as it is read");
            ripples.map_entities(map);
            world.entity_mut(map.get_mapped(entity)).insert((water, state, ripples));
        }
        for (entity, (mut forces, mut history)) in self.hulls.iter().copied() {
            MapEntities::map_entities(&mut forces, map);
            MapEntities::map_entities(&mut history, map);
            if let Ok(mut hull) = world.get_entity_mut(map.get_mapped(entity)) {
                hull.insert((forces, history));
            }
        }
        let fading: Vec<_> = world
            .query_filtered::<Entity, (With<ModifierIntake>, Without<WaterModifier>)>()
            .iter(world)
            .collect();
        fading.into_iter().for_each(|entity| _ = world.despawn(entity));
        for (entity, mut state) in self.modifiers.iter().cloned() {
            state.owner.map_entities(map);
            match entity {
                Some(entity) => {
                    _ = world
                        .entity_mut(map.get_mapped(entity))
                        .insert((state.settings.clone(), ModifierIntake::restored(state)))
                }
                None => _ = world.spawn(ModifierIntake::restored(state)),
            }
        }
        world.resource_mut::<BodyIndex>().are_modifiers_stale = true;
        world.run_schedule(StepNow);
    }

    fn validate(&self) -> Result<(), SettingError> {
        check("version", self.version, 1..=Self::VERSION)?;
        for (index, SavedBody { water, ripples, .. }) in self.bodies.iter().enumerate() {
            if let SavedRipples::Packed(packed) = ripples {
                packed
                    .unpack()
                    .map_err(|error| error.within(format_args!("bodies[{index}].ripples")))?;
            }
            water
                .validate()
                .map_err(|error| error.within(format_args!("bodies[{index}].water")))?;
        }
        for (index, (_, state)) in self.modifiers.iter().enumerate() {
            let damaged = || SettingError::new("effect", "damaged", "as the plugin stored it");
            let verdict = state
                .settings
                .validate()
                .and(state.effect.is_sound().then_some(()).ok_or_else(damaged));
            verdict.map_err(|error| error.within(format_args!("modifiers[{index}]")))?;
        }
        for (index, (_, (forces, history))) in self.hulls.iter().enumerate() {
            forces
                .validate()
                .and(history.validate())
                .map_err(|error| error.within(format_args!("hulls[{index}]")))?;
        }
        Ok(())
    }
}

/// Maps an entity that is missing to none, since its old number may be another's in this world.
struct Mapper<'a>(&'a mut EntityHashMap<Entity>);

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, saved: Entity) -> Entity {
        self.0.get(&saved).copied().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, saved: Entity, entity: Entity) {
        self.0.insert(saved, entity);
    }
}
