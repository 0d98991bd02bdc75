//! Turns lumps into trees, and checks every reference that a query will follow.

use byteorder::{ByteOrder, LE};
use multiprogs_game::MapFormat;
use multiprogs_game::bsp::{Lump, Lumps, model_bounds, vector};

use super::{Bsp, Contents, HALF_LIFE_HULLS, Model, Node, Plane, QUAKE_HULLS};
use crate::Bounds;

/// Traces recurse, so depth costs stack. Real maps stay under a few hundred.
const MAX_TREE_DEPTH: usize = 2048;

pub(super) fn bsp(lumps: Lumps) -> Result<Bsp, String> {
    let leaves = lumps.records(Lump::Leaves);
    let contents: Vec<_> = leaves.clone().map(LE::read_i32).collect();
    let leaf_rows = leaves.map(|leaf| usize::try_from(LE::read_i32(&leaf[4..])).ok()).collect();
    let with_contents = |child: i32| match child {
        0.. => Ok(child),
        _ => match contents.get(!child as usize) {
            Some(&contents) if contents < 0 => Ok(contents),
            _ => Err(format!("broken map: leaf {} is missing or has no contents", !child)),
        },
    };

    let leaf_tree = tree(&lumps, Lump::Nodes)?;
    let clip_tree = tree(&lumps, Lump::ClipNodes)?;
    let mut point_tree = leaf_tree.clone();
    for child in point_tree.iter_mut().flat_map(|node| &mut node.children) {
        *child = with_contents(*child)?;
    }

    let models = lumps.records(Lump::Models).enumerate().map(|(number, record)| {
        let word = |nth: usize| LE::read_i32(&record[36 + 4 * nth..]);
        let roots = [
            root(with_contents(word(0))?, &point_tree)?,
            root(word(1), &clip_tree)?,
            root(word(2), &clip_tree)?,
        ];
        let [min, max] = model_bounds(record);
        Ok(Model { bounds: Bounds { min, max }, roots, number })
    });
    let models = models.collect::<Result<Vec<_>, String>>()?;
    if models.is_empty() || leaf_tree.is_empty() {
        return Err("broken map: it has no world model".into());
    }
    let is_half_life = MapFormat::of(lumps.layout.magic) == MapFormat::HalfLife;
    let hulls = if is_half_life { HALF_LIFE_HULLS } else { QUAKE_HULLS };
    Ok(Bsp { lumps: lumps.into(), hulls, leaf_tree, point_tree, clip_tree, leaf_rows, models })
}

fn root(node: i32, tree: &[Node]) -> Result<i32, String> {
    match usize::try_from(node) {
        // Compilers leave this for a hull with nothing in it.
        Ok(node) if node == tree.len() => Ok(Contents::EMPTY.0),
        Ok(node) if node > tree.len() => Err(format!("broken map: node {node} is missing")),
        _ => Ok(node),
    }
}

/// Both kinds of node start with a plane and two children.
fn tree(lumps: &Lumps, lump: Lump) -> Result<Vec<Node>, String> {
    let (layout, count) = (lumps.layout, lumps.records(lump).len());
    let node = |record: &[u8]| {
        let plane = lumps.record(Lump::Planes, LE::read_u32(record) as usize)?;
        let plane = Plane { normal: vector(plane), distance: LE::read_f32(&plane[12..]) };
        // Large maps use all 16 bits, so only the count tells a node from a negative number.
        let child = |side| match layout.index(&record[4..], side) {
            index if index < count => Some(index as i32),
            index if layout.index_size == 2 => Some(index as i32 - 0x1_0000),
            index => Some(index as i32).filter(|&leaf| leaf < 0),
        };
        Some(Node { plane, children: [child(0)?, child(1)?] })
    };
    let nodes: Option<Vec<_>> = lumps.records(lump).map(node).collect();
    let nodes =
        nodes.ok_or(format!("broken map: the {lump:?} lump names a missing plane or node"))?;
    if !is_shallow(&nodes) {
        return Err(format!("broken map: its {lump:?} loop, or nest over {MAX_TREE_DEPTH} deep"));
    }
    Ok(nodes)
}

/// Peels off one level of parentless nodes at a time. Nodes in a loop are never reached.
fn is_shallow(nodes: &[Node]) -> bool {
    let children = |node: usize| nodes[node].children.into_iter().flat_map(usize::try_from);
    let mut parents = vec![0u32; nodes.len()];
    (0..nodes.len()).flat_map(children).for_each(|child| parents[child] += 1);
    let mut level: Vec<_> = (0..nodes.len()).filter(|&node| parents[node] == 0).collect();
    let mut left = nodes.len();
    for _ in 0..MAX_TREE_DEPTH {
        left -= level.len();
        let is_orphaned = |&child: &usize| {
            parents[child] -= 1;
            parents[child] == 0
        };
        level = level.into_iter().flat_map(children).filter(is_orphaned).collect();
    }
    left == 0
}
