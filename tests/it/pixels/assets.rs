//! Streamed images and per-instance data, as they are drawn.

use bevy::{
    asset::uuid_handle,
    mesh::MeshTag,
    prelude::*,
    render::{
        RenderApp,
        render_asset::{RenderAssetBytesPerFrame, RenderAssets},
        render_resource::{AsBindGroup, TextureFormat},
        storage::ShaderBuffer,
        texture::GpuImage,
    },
    shader::ShaderRef,
};
use bevy_swell::stream::{BufferStreams, ImageRegion, ImageStreams};

use super::{
    capture::{self, PIXELS, Picture, differing},
    scene::{Mode, drawing_app},
};
use crate::{rig::Rig, stream::images::blank};

const SHADER: Handle<Shader> = uuid_handle!("3e9a7c51-b2d4-4168-8c0f-75d1a6e4b823");

/// An 8 x 8 board of tiles. Each shows the level and layer that its tag picks, tinted by instance.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Tiles {
    #[texture(0, dimension = "2d_array")]
    image: Handle<Image>,
    #[storage(1, read_only)]
    tints: Handle<ShaderBuffer>,
}

impl Material for Tiles {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

const SOURCE: &str = "
    import bevy_pbr::render::{forward_io::VertexOutput, mesh_functions::get_tag};
    @group(constants::MATERIAL_BIND_GROUP) @binding(0) var image: texture_2d_array<f32>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(1) var<storage, read> tints: array<vec4<f32>>;
    @fragment fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
        let tag = get_tag(in.instance_index);
        let level = tag / 2u % textureNumLevels(image);
        let at = vec2<u32>(in.uv * 0.9999 * vec2<f32>(max(textureDimensions(image) >> vec2(level), vec2(1u))));
        return textureLoad(image, at, tag % 2u, level) * tints[tag];
    }";

struct Board {
    app: App,
    target: Handle<Image>,
    tiles: Tiles,
}

impl Board {
    fn new(size: UVec2) -> Self {
        let mut app = drawing_app(Mode::Streamed, default(), |app| {
            _ = app.add_plugins(MaterialPlugin::<Tiles>::default())
        });
        app.world_mut()
            .resource_mut::<Assets<Shader>>()
            .insert(&SHADER, Shader::from_wesl(SOURCE, "tiles.wesl"))
            .unwrap();
        let mut grey = blank(size.extend(2), TextureFormat::Rgba8UnormSrgb);
        grey.data.as_mut().unwrap().fill(120);
        let image = app.with::<ImageStreams, _>(|mut images| images.add_with_mips(grey)).unwrap();
        let tiles = Tiles { image, tints: app.add(ShaderBuffer::from(vec![Vec4::ONE; 64])) };
        let tile = (
            Mesh3d(app.add(Mesh::from(Rectangle::new(1.0, 1.0)))),
            MeshMaterial3d(app.add(tiles.clone())),
        );
        for tag in 0..64 {
            app.spawn((
                tile.clone(),
                MeshTag::new(tag),
                Transform::from_xyz((tag % 8) as f32 - 3.5, (tag / 8) as f32 - 3.5, 0.0),
            ));
        }
        let (_, target) = app.camera(Vec3::Z * 10.0, PIXELS);
        capture::settle(&mut app);
        Self { app, target, tiles }
    }

    fn shoot(&mut self) -> Picture {
        capture::shoot(&mut self.app, &self.target)
    }

    fn paint(&mut self, region: ImageRegion, shade: u8) {
        self.app.with::<ImageStreams, _>(|mut images| {
            let mut texels = images.edit(&self.tiles.image, region).unwrap();
            texels
                .iter_mut()
                .for_each(|(at, texel)| *texel = [(at.x * 9) as u8, (at.y * 5) as u8, shade, 255]);
        });
    }

    /// The picture once Bevy has uploaded new assets, made from the CPU's copies.
    fn uploaded_afresh(&mut self) -> Picture {
        let world = self.app.world();
        let image = world.resource::<Assets<Image>>().get(&self.tiles.image).unwrap().clone();
        let tints =
            world.resource::<Assets<ShaderBuffer>>().get(&self.tiles.tints).unwrap().clone();
        self.tiles = Tiles { image: self.app.add(image), tints: self.app.add(tints) };
        self.with_new_material()
    }

    /// A material keeps the texture that it was made with.
    fn with_new_material(&mut self) -> Picture {
        let material = self.app.add(self.tiles.clone());
        self.app.with::<Query<&mut MeshMaterial3d<Tiles>>, _>(|mut tiles| {
            tiles.iter_mut().for_each(|mut tile| tile.0 = material.clone())
        });
        capture::settle(&mut self.app);
        self.shoot()
    }

    fn texture_id(&self) -> impl PartialEq + use<> {
        self.app
            .sub_app(RenderApp)
            .world()
            .resource::<RenderAssets<GpuImage>>()
            .get(&self.tiles.image)
            .unwrap()
            .texture
            .id()
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_mip_level_and_layer_shows_an_edit_in_the_same_frame_and_the_same_texture() {
    // Odd sides, and a layer that is larger than a chunk.
    let mut board = Board::new(UVec2::new(1301, 899));
    let mut before = board.shoot();
    for (layer, rect) in [
        (0, Some(URect::new(333, 100, 1001, 555))),
        (1, None),
        (1, Some(URect::new(700, 1, 1301, 899))),
    ] {
        let texture = board.texture_id();
        board.paint(ImageRegion { layer, rect }, if rect.is_some() { 255 } else { 0 });
        let after = board.shoot();
        assert!(differing(&before, &after) > 3000 && board.texture_id() == texture);
        assert_eq!(differing(&after, &board.uploaded_afresh()), 0, "{rect:?} of layer {layer}");
        before = after;
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_write_to_some_instances_recolours_those_alone() {
    let mut board = Board::new(UVec2::splat(4));
    let before = board.shoot();
    board
        .app
        .with::<BufferStreams, _>(|mut buffers| {
            buffers.write(&board.tiles.tints, 8, &[Vec4::X; 16])
        })
        .unwrap();
    let after = board.shoot();
    assert_eq!(differing(&after, &board.uploaded_afresh()), 0);
    // Rows 1 and 2 of the board, from the bottom. A tile is 30.9 pixels wide.
    for (i, (before, after)) in before.iter().zip(&after).enumerate() {
        let on_board = (4..252).contains(&(i % 256));
        assert_eq!(before != after, on_board && (159..221).contains(&(i / 256)), "pixel {i}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_edit_to_an_image_that_bevy_is_holding_back_is_not_lost() {
    let mut board = Board::new(UVec2::splat(64));
    let before = board.shoot();
    board.app.insert_resource(RenderAssetBytesPerFrame::new(0));
    board
        .app
        .world_mut()
        .resource_mut::<Assets<Image>>()
        .get_mut(&board.tiles.image)
        .unwrap()
        .into_inner();
    board.app.update();
    board.paint(default(), 200);
    board.app.update();
    board.app.insert_resource(RenderAssetBytesPerFrame::default());
    board.app.updates(3);
    let after = board.with_new_material();
    assert!(differing(&before, &after) > 3000);
    assert_eq!(differing(&after, &board.uploaded_afresh()), 0);
}
