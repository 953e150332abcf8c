//! Loads heightmap images with no conversion of their values.
//!
//! They are an asset of their own and not an `Image`, so that a server can load one, no GPU is sent a
//! format that it lacks, and the game can load the same file as a texture with other settings.

use std::io::Cursor;

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, RenderAssetUsages, io::Reader},
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use image::ImageReader;

use crate::{
    schedule::WaterSystems,
    settings::{
        Bed, GreyLevels, Heightmap, Reporter, SettingError, Water, WaterError, check,
        check_image_size, limits::MAX_BED_BYTES, preset,
    },
};

pub(super) fn plugin(app: &mut App) {
    if app.is_plugin_added::<AssetPlugin>() {
        app.init_asset::<GreyLevels>().init_asset_loader::<GreyLevelsLoader>();
    }
    app.add_systems(PostUpdate, load.before(WaterSystems::Step).after(preset::apply));
}

#[derive(Default, TypePath)]
struct GreyLevelsLoader;

impl AssetLoader for GreyLevelsLoader {
    type Asset = GreyLevels;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<GreyLevels> {
        let mut bytes = Vec::new();
        reader.take(MAX_BED_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        check("the file's bytes", bytes.len(), 0..=MAX_BED_BYTES)?;
        // Bevy decodes with no limit, and a small file can hold gigabytes of pixels.
        if let Ok(size) =
            ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?.into_dimensions()
        {
            check_image_size(size.into())?;
        }
        let extension = context.path().path().extension().unwrap_or_default().to_string_lossy();
        let image = Image::from_buffer(
            &bytes,
            ImageType::Extension(&extension),
            CompressedImageFormats::all(),
            false,
            ImageSampler::Default,
            RenderAssetUsages::MAIN_WORLD,
        )?;
        Ok(GreyLevels::of(&image)?)
    }
}

/// On every body of water: the last valid bed that was loaded from an image.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct LoadedBed {
    pub heights: Option<Heightmap>,
    /// The bed that was last requested, and its image.
    wanted: Option<(Bed, Handle<GreyLevels>)>,
}

fn load(
    mut bodies: Query<(Entity, Ref<Water>, &mut LoadedBed)>,
    assets: Option<(
        Res<AssetServer>,
        Res<Assets<GreyLevels>>,
        MessageReader<AssetEvent<GreyLevels>>,
    )>,
    mut reporter: Reporter<WaterError>,
) {
    let (mut assets, mut arrived) = (assets, Vec::new());
    for event in assets.iter_mut().flat_map(|(_, _, events)| events.read()) {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = event {
            arrived.push(*id);
        }
    }
    for (entity, water, mut loaded) in &mut bodies {
        let mut report = |cause| reporter.report(entity, WaterError { entity, cause });
        let is_new = water.is_changed()
            && loaded.wanted.as_ref().is_none_or(|(bed, _)| *bed != water.bed)
            // Validate only if an image is involved, since a shape can take milliseconds to check.
            && (loaded.wanted.is_some() || matches!(water.bed, Bed::Image { .. }))
            && water.validate().is_ok();
        if is_new && let Bed::Image { path, .. } = &water.bed {
            let handle = assets.as_ref().map(|(server, ..)| server.load(path.clone()));
            if handle.is_none() {
                report(SettingError::new("bed", "an image", "in an app with `AssetPlugin`"));
            }
            loaded.wanted = Some((water.bed.clone(), handle.unwrap_or_default()));
        } else if is_new && loaded.wanted.is_some() {
            *loaded = default();
        }

        if let Some((Bed::Image { size, heights, .. }, handle)) = &loaded.wanted
            && (is_new || arrived.contains(&handle.id()))
            && let Some(samples) = assets.as_ref().and_then(|(_, assets, _)| assets.get(handle))
        {
            match Heightmap::from_samples(samples, *size, *heights) {
                Ok(heights) => loaded.heights = Some(heights),
                Err(cause) => report(cause.within("bed")),
            }
        }
    }
}
