//! Images and shader buffers. `pixels::assets` checks what reaches the GPU.

use std::cell::RefCell;

use bevy::{
    asset::RenderAssetUsages,
    render::{
        render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages},
        storage::ShaderBuffer,
    },
};
use proptest::prelude::*;

use super::*;

pub fn blank(size: UVec3, format: TextureFormat) -> Image {
    let texel = vec![0; format.block_copy_size(None).unwrap() as usize];
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z };
    Image::new_fill(size, TextureDimension::D2, &texel, format, RenderAssetUsages::default())
}

/// The next level, as the mean over each texel's exact share of this one.
fn reduced(values: &[f64], size: UVec2) -> (Vec<f64>, UVec2) {
    let next = (size / 2).max(UVec2::ONE);
    let mut means = vec![0.0; next.element_product() as usize];
    // On a grid this fine, both levels' edges fall between cells.
    let fine = size * next;
    for (x, y) in (0..fine.y).flat_map(|y| (0..fine.x).map(move |x| (x, y))) {
        means[(y / size.y * next.x + x / size.x) as usize] +=
            values[(y / next.y * size.x + x / next.x) as usize] / f64::from(size.element_product());
    }
    (means, next)
}

#[test]
fn mip_levels_stay_the_box_filter_of_the_largest_after_any_edits() {
    let app = RefCell::new(rig::noop());
    let edits =
        prop::collection::vec((any::<[prop::sample::Index; 4]>(), 0..2_u32, 0.0..9.0_f32), 1..5);
    proptest!(rig::seeded(50), |(width in 1..24_u32, height in 1..24_u32, edits in edits)| {
        let (app, size) = (&mut *app.borrow_mut(), UVec2::new(width, height));
        let image = app.with::<ImageStreams, _>(|mut images| images.add_with_mips(blank(size.extend(2), TextureFormat::R32Float))).unwrap();
        for ([a, b, c, d], layer, value) in edits {
            let along = |index: prop::sample::Index, side: u32| index.index(side as usize + 1) as u32;
            let rect = Some(URect::new(along(a, width), along(b, height), along(c, width), along(d, height)));
            app.with::<ImageStreams, _>(|mut images| {
                let mut texels = images.edit::<f32>(&image, ImageRegion { layer, rect }).unwrap();
                texels.iter_mut().for_each(|(at, texel)| *texel = value + (at.x * at.y % 5) as f32);
            });
            if value > 4.0 {
                app.update();
            }
        }
        app.update();

        let data = app.world().resource::<Assets<Image>>().get(&image).unwrap().data.clone().unwrap();
        let data: Vec<f32> = bytemuck::pod_collect_to_vec(&data);
        for layer in 0..2 {
            let mut rest = &data[..];
            let mut next = |len: usize| &rest.split_off(..2 * len).unwrap()[layer * len..][..len];
            let mut level = (next((width * height) as usize).iter().copied().map(f64::from).collect::<Vec<_>>(), size);
            while level.1 != UVec2::ONE {
                level = reduced(&level.0, level.1);
                let ours = next(level.0.len());
                prop_assert!(ours.iter().zip(&level.0).all(|(ours, exact)| (f64::from(*ours) - exact).abs() < 1e-4));
            }
            prop_assert!(rest.is_empty());
        }
    });
}

#[test]
fn each_format_is_averaged_as_light_and_a_plain_colour_stays_itself() {
    fn smallest<T: bytemuck::Pod>(app: &mut App, format: TextureFormat, texels: [T; 2]) -> T {
        let mut image = blank(UVec3::new(2, 1, 1), format);
        image.data = Some(bytemuck::cast_slice(&texels).to_vec());
        let image = app.with::<ImageStreams, _>(|mut images| images.add_with_mips(image)).unwrap();
        let data =
            app.world().resource::<Assets<Image>>().get(&image).unwrap().data.as_ref().unwrap();
        bytemuck::pod_read_unaligned(&data[size_of_val(&texels)..])
    }
    let app = &mut rig::noop();
    assert_eq!(
        smallest(app, TextureFormat::Rgba8UnormSrgb, [[0_u8; 4], [255; 4]]),
        [188, 188, 188, 128]
    );
    assert_eq!(smallest(app, TextureFormat::Rg8Unorm, [[0_u8, 10], [255, 20]]), [128, 15]);
    assert_eq!(smallest(app, TextureFormat::R8Snorm, [-100_i8, -1]), -51);
    assert_eq!(smallest(app, TextureFormat::R16Unorm, [1000_u16, 65_000]), 33_000);
    assert_eq!(
        smallest(app, TextureFormat::R16Float, [-1.0, 4.0].map(half::f16::from_f32)).to_f32(),
        1.5
    );
    for code in 0..=255_u8 {
        assert_eq!(smallest(app, TextureFormat::Rgba8UnormSrgb, [[code; 4]; 2]), [code; 4]);
    }
}

#[test]
fn only_the_rectangle_and_its_mips_are_uploaded() {
    let mut app = rig::noop();
    let image = app
        .with::<ImageStreams, _>(|mut images| {
            images.add_with_mips(blank(UVec3::new(64, 64, 1), TextureFormat::Rgba8Unorm))
        })
        .unwrap();
    app.update();
    app.messages::<AssetEvent<Image>>();
    app.with::<ImageStreams, _>(|mut images| {
        for rect in [URect::new(8, 8, 16, 12), URect::new(8, 10, 16, 16), URect::new(3, 3, 3, 9)] {
            images.edit::<u32>(&image, rect).unwrap();
        }
    });
    assert_eq!([app.upload(), app.upload()], [4 * (64 + 16 + 4 + 1 + 1 + 1 + 1), 0]);
    assert!(!app.messages::<AssetEvent<Image>>().iter().any(|event| event.is_modified(&image)));
}

#[test]
fn an_image_or_a_write_that_does_not_fit_is_refused() {
    let mut app = rig::noop();
    let changed = |change: fn(&mut Image)| {
        let mut image = blank(UVec3::new(8, 4, 1), TextureFormat::Rgba8Unorm);
        change(&mut image);
        image
    };
    app.with::<ImageStreams, _>(|mut images| {
        for (image, region, message) in [
            (changed(|_| {}), URect::new(0, 0, 9, 4).into(), "is not within the image's [8, 4, 1]"),
            (changed(|_| {}), ImageRegion { layer: 1, rect: None }, "of layer 1"),
            (
                blank(UVec3::ONE, TextureFormat::R8Unorm),
                default(),
                "a texel of R8Unorm cannot be taken as `u32`",
            ),
            (changed(|image| image.data = None), default(), "has no data on the CPU"),
            (
                changed(|image| image.texture_descriptor.usage = TextureUsages::TEXTURE_BINDING),
                default(),
                "COPY_DST",
            ),
            (
                changed(|image| image.texture_descriptor.format = TextureFormat::Bc1RgbaUnorm),
                default(),
                "Bc1RgbaUnorm",
            ),
            (
                changed(|image| image.texture_descriptor.mip_level_count = 2),
                default(),
                "has 128 bytes of data, but its size, layers and mip levels need 160",
            ),
        ] {
            let image = images.images_mut().add(image);
            let error =
                images.edit::<u32>(&image, region).map(drop).expect_err(message).to_string();
            assert!(error.contains(message), "{error}");
            images.images_mut().remove(&image);
        }
        let integers = images.add_with_mips(blank(UVec3::new(4, 4, 1), TextureFormat::R32Uint));
        assert_eq!(integers, Err(StreamError::UnfilterableImage(TextureFormat::R32Uint)));
    });
    assert_eq!(app.upload(), 0);
}

#[test]
fn a_buffer_uploads_the_words_that_were_written() {
    let mut app = rig::noop();
    let buffer = app.add(ShaderBuffer::new(vec![0_u8; 404], default()));
    app.update();
    app.with::<BufferStreams, _>(|mut buffers| {
        buffers.write(&buffer, 3, &[Vec4::ONE; 2]).unwrap();
        buffers.write(&buffer, 200, &[7_u16]).unwrap();
        assert_eq!(
            buffers.write(&buffer, 24, &[Vec4::ONE; 2]),
            Err(StreamError::OutOfBounds { range: 24..26, len: 25 })
        );
        let data = buffers.buffers_mut().get(&buffer).unwrap().cast_slice::<u8>().unwrap();
        assert!(
            data[48..80] == *bytemuck::bytes_of(&[1.0_f32; 8])
                && data[384..] == [[0; 16].as_slice(), &[7, 0, 0, 0]].concat()
        );
    });
    assert_eq!([app.upload(), app.upload()], [32 + 4, 0]);
}

#[test]
fn scattered_texels_cost_no_more_than_the_whole_image() {
    let mut app = rig::noop();
    let image = app
        .with::<ImageStreams, _>(|mut images| {
            images.add_with_mips(blank(UVec3::new(512, 512, 1), TextureFormat::Rgba8Unorm))
        })
        .unwrap();
    app.with::<ImageStreams, _>(|mut images| {
        for at in (0..10_000).map(|i| UVec2::new(i % 100, i / 100) * 5) {
            images.edit::<u32>(&image, URect { min: at, max: at + 1 }).unwrap();
        }
    });
    app.update();
    assert_eq!(app.stats().chunks, 1);
}
