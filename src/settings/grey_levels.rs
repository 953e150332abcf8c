//! An image's values as they are stored, for use as heights.

use bevy::prelude::*;

use super::{SettingError, check, limits::BED_POINTS};

/// An image's first channel, from 0 for black to 1 for white.
#[derive(Asset, TypePath)]
pub(crate) struct GreyLevels {
    pub(super) points: UVec2,
    pub(super) values: Vec<f32>,
}

impl GreyLevels {
    pub fn of(image: &Image) -> Result<Self, SettingError> {
        let (points, descriptor) = (image.size(), &image.texture_descriptor);
        check_image_size(points)?;
        check("the image's layers", descriptor.size.depth_or_array_layers, 1..=1)?;
        let value = |index: u32| match image.get_color_at(index % points.x, index / points.x) {
            // Heights have no gamma, whatever the file is marked with.
            Ok(Color::Srgba(color)) => Ok(color.red),
            Ok(color) => Ok(color.to_linear().red),
            Err(_) if image.data.is_none() => {
                Err(SettingError::new("the image's data", "gone", "kept in the main world"))
            }
            Err(_) => Err(SettingError::new(
                "the image's format",
                format_args!("{:?}", descriptor.format),
                "uncompressed, with unsigned or float channels of 8, 16 or 32 bits",
            )),
        };
        let values = (0..points.element_product()).map(value).collect::<Result<_, _>>()?;
        Ok(Self { points, values })
    }
}

pub(crate) fn check_image_size(points: UVec2) -> Result<(), SettingError> {
    check("the image's width", points.x, BED_POINTS)?;
    check("the image's height", points.y, BED_POINTS)
}
