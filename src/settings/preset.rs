//! Presets as assets, which reload while the game runs.

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};

use super::{PresetError, Water, preset_file::READ_LIMIT};
use crate::schedule::WaterSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<Water>()
        .register_asset_reflect::<Water>()
        .init_asset_loader::<PresetLoader>()
        .register_type::<WaterPreset>()
        .add_systems(PostUpdate, apply.before(WaterSystems::Step));
}

/// Gives its entity the [`Water`] of a `*.water.ron` asset, when that loads and whenever it changes.
///
/// A file that is refused is logged by the asset server, and the last good water stays.
///
/// Inserting it replaces the entity's `Water`, so leave it out of a save that must keep later edits.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(WaterPreset(assets.load("harbour.water.ron")));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(Visibility))]
pub struct WaterPreset(pub Handle<Water>);

#[derive(Default, TypePath)]
struct PresetLoader;

impl AssetLoader for PresetLoader {
    type Asset = Water;
    type Settings = ();
    type Error = PresetError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Water, PresetError> {
        let mut bytes = Vec::new();
        reader.take(READ_LIMIT).read_to_end(&mut bytes).await?;
        Water::from_preset(bytes)
    }

    fn extensions(&self) -> &[&str] {
        &["water.ron"]
    }
}

pub(crate) fn apply(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<Water>>,
    presets: Res<Assets<Water>>,
    users: Query<(Entity, Ref<WaterPreset>)>,
) {
    let changed = events.read().filter_map(|event| match event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    let changed: Vec<_> = changed.collect();
    for (entity, preset) in &users {
        if (preset.is_changed() || changed.contains(&preset.id()))
            && let Some(water) = presets.get(preset.id())
        {
            commands.entity(entity).try_insert(water.clone());
        }
    }
}
