//! A coordinate system from well-known text, of version 1 or 2 or as Esri writes it.

use crate::formats::cloud::system::{CoordinateSystem, Horizontal, unit_named};
use crate::options::SCALE;

/// No real system has this many nodes. Any further ones are not read.
const MOST_NODES: usize = 2000;
const PROJECTED: [&str; 3] = ["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const LOCAL: [&str; 3] = ["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const GEODETIC: [&str; 6] =
    ["GEOGCS", "GEOCCS", "GEOGCRS", "GEODCRS", "GEOGRAPHICCRS", "GEODETICCRS"];
const VERTICAL: [&str; 4] = ["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
/// Parts of the names of the Mercator projections that are true at the equator, in letters alone.
const MERCATORS: [&str; 5] =
    ["PSEUDOMERCATOR", "WEBMERCATOR", "WORLDMERCATOR", "AUXILIARYSPHERE", "POPULARVISUALI"];

/// A keyword, and the plain values in its brackets.
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    parent: Option<usize>,
}

/// The nodes in the order of the text, so that each comes before those that it holds.
struct Tree<'a>(Vec<Node<'a>>);

/// Returns `None` if the text names no system.
pub fn system(text: &str) -> Option<CoordinateSystem> {
    let text = text.to_uppercase();
    let tree = Tree::parse(&text);
    let first = |keywords: &[&str]| tree.0.iter().position(|node| keywords.contains(&node.keyword));
    let (main, vertical) = (first(&[&PROJECTED[..], &LOCAL, &GEODETIC].concat()), first(&VERTICAL));
    let third_axis = main.and_then(|main| {
        tree.children(main, &["AXIS"]).find(|&axis| tree.0[axis].values.get(1) == Some(&"UP"))
    });
    main.or(vertical).map(|_| CoordinateSystem {
        horizontal: main.and_then(|main| tree.horizontal(main)),
        height_unit: vertical.or(third_axis).and_then(|node| tree.unit(node)),
    })
}

impl<'a> Tree<'a> {
    fn parse(text: &'a str) -> Self {
        let (mut nodes, mut open) = (Vec::<Node>::new(), None::<usize>);
        let mut is_quoted = false;
        let pieces = text.split_inclusive(|c| {
            is_quoted ^= c == '"';
            !is_quoted && "[](),".contains(c)
        });
        for piece in pieces {
            let word = piece.trim_end_matches(['[', ']', '(', ')', ',']).trim().trim_matches('"');
            if nodes.len() == MOST_NODES {
                break;
            } else if piece.ends_with(['[', '(']) {
                nodes.push(Node { keyword: word, values: Vec::new(), parent: open });
                open = Some(nodes.len() - 1);
            } else if let Some(node) = open.map(|at| &mut nodes[at]) {
                node.values.extend((node.values.len() < 2).then_some(word));
                open = if piece.ends_with(',') { open } else { node.parent };
            }
        }
        Self(nodes)
    }

    fn children(&self, parent: usize, keywords: &[&str]) -> impl Iterator<Item = usize> {
        (parent..self.0.len()).filter(move |&at| {
            self.0[at].parent == Some(parent) && keywords.contains(&self.0[at].keyword)
        })
    }

    fn horizontal(&self, main: usize) -> Option<Horizontal> {
        let name = |node: usize| self.0[node].values.first().copied().unwrap_or_default();
        let keyword = self.0[main].keyword;
        if GEODETIC.contains(&keyword) {
            let is_cartesian = self.children(main, &["CS"]).any(|cs| name(cs) == "CARTESIAN");
            let is_geocentric = keyword == "GEOCCS" || is_cartesian;
            return Some(if is_geocentric { Horizontal::Geocentric } else { Horizontal::Degrees });
        }
        let names = self.children(main, &["PROJECTION", "CONVERSION"]).chain([main]).map(name);
        let letters = String::from_iter(names).replace(|c: char| !c.is_alphabetic(), "");
        if MERCATORS.iter().any(|mercator| letters.contains(mercator)) {
            return Some(Horizontal::Mercator);
        }
        self.unit(main).map(Horizontal::Lengths)
    }

    /// The unit of length of a node, or else of its first axis.
    fn unit(&self, node: usize) -> Option<f64> {
        let own = |node| self.children(node, &["UNIT", "LENGTHUNIT"]).next();
        let unit = own(node).or_else(|| own(self.children(node, &["AXIS"]).next()?))?;
        let [name, metres] = self.0[unit].values[..] else { return None };
        // Some programs give every unit of height the size 1, so the name comes first.
        unit_named(name).or(metres.parse().ok()).filter(|metres| SCALE.contains(metres))
    }
}
