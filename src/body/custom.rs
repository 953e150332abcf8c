//! Keeps each body's copies of a game's own waves up to date.

use std::{any::type_name, marker::PhantomData};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Body,
    layers::{CustomWave, WaveLayer},
    schedules::{LayerSources, add_to_step},
};
use crate::{
    settings::{
        Reporter, SettingError, WaterError, check,
        limits::{AMPLITUDE, WAVELENGTH},
    },
    transforms::self_and_ancestors,
};

/// Adds each `W` to the water of its entity, or of its nearest ancestor that has any.
pub struct WaveLayerPlugin<W>(PhantomData<fn() -> W>);

impl<W> Default for WaveLayerPlugin<W> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<W: WaveLayer> Plugin for WaveLayerPlugin<W> {
    fn build(&self, app: &mut App) {
        app.insert_resource(Refused::<W>(default(), PhantomData));
        add_to_step(app, || copy_waves::<W>.in_set(LayerSources).ambiguous_with(LayerSources));
    }
}

/// What has been reported of each entity, and is still wrong.
#[derive(Resource)]
struct Refused<W>(EntityHashMap<Option<SettingError>>, PhantomData<fn() -> W>);

fn copy_waves<W: WaveLayer>(
    waves: Query<(Entity, Ref<W>)>,
    (mut bodies, parents): (Query<(Entity, &mut Body)>, Query<&ChildOf>),
    (mut refused, mut reporter): (ResMut<Refused<W>>, Reporter<WaterError>),
    mut owners: Local<EntityHashMap<Entity>>,
) {
    owners.clear();
    for (entity, wave) in &waves {
        let owner = self_and_ancestors(&parents, entity).find(|it| bodies.contains(*it));
        let Some(Ok((owner, mut body))) = owner.map(|owner| bodies.get_mut(owner)) else {
            continue;
        };
        owners.insert(entity, owner);
        let place = body
            .forcing()
            .custom
            .binary_search_by_key(&(type_name::<W>(), entity), |it| (it.type_name, it.entity));
        if place.is_ok_and(|index| body.forcing().custom[index].changed == wave.last_changed()) {
            continue;
        }
        let verdict = check("amplitude()", wave.amplitude(), AMPLITUDE).and(check(
            "wavelength()",
            wave.wavelength(),
            WAVELENGTH,
        ));
        let verdict = verdict.map_err(|error| error.within(ShortName::of::<W>()));
        if reporter.accept(entity, verdict, refused.0.entry(entity).or_default()).is_some() {
            let (copy, custom) = (
                CustomWave::new(W::clone(&wave), entity, wave.last_changed()),
                &mut body.edit_forcing().custom,
            );
            match place {
                Ok(index) => custom[index] = copy,
                Err(index) => custom.insert(index, copy),
            }
        }
    }
    refused.0.retain(|entity, error| error.is_some() && waves.contains(*entity));
    for (entity, mut body) in &mut bodies {
        let stays = |it: &CustomWave| {
            it.type_name != type_name::<W>() || owners.get(&it.entity) == Some(&entity)
        };
        if !body.forcing().custom.iter().all(stays) {
            body.edit_forcing().custom.retain(stays);
        }
    }
}
