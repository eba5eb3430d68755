//! Writing a graph as a series of operations. The first dimension of every computed value is the batch.

use super::proto::{self, Attribute, Dimension, Graph, Node, Shape, Tensor, TensorType, Type, ValueInfo};
use crate::Array;

/// The name of an input, a constant or a result.
#[derive(Clone)]
pub(crate) struct Value(String);

#[derive(Default)]
pub(crate) struct Builder(pub(super) Graph);

impl Builder {
    /// A float input. `shape` leaves out the batch, here and below.
    pub(crate) fn input(&mut self, name: &str, shape: &[usize], meaning: &str) -> Value {
        self.0.input.push(describe(name, shape, meaning));
        Value(name.to_owned())
    }

    pub(crate) fn output(&mut self, name: &str, shape: &[usize], meaning: &str, value: &Value) {
        self.add_node("Identity", &[value], &[], name.to_owned());
        self.0.output.push(describe(name, shape, meaning));
    }

    pub(crate) fn weights(&mut self, name: &str, array: &Array) -> Value {
        let bytes = array.values.iter().flat_map(|value| value.to_le_bytes());
        self.add_constant(name.to_owned(), &array.shape, proto::FLOAT, bytes.collect())
    }

    pub(crate) fn op(&mut self, kind: &str, inputs: &[&Value]) -> Value {
        self.op_with(kind, inputs, &[])
    }

    pub(crate) fn op_with(&mut self, kind: &str, inputs: &[&Value], attributes: &[(&str, i64)]) -> Value {
        self.add_node(kind, inputs, attributes, format!("{kind}_{}", self.0.node.len()))
    }

    /// A convolution of an input with a weight and a bias, with `padding` zeros on every side.
    pub(crate) fn convolve(&mut self, inputs: [&Value; 3], padding: usize) -> Value {
        let result = self.op("Conv", &inputs);
        let (ints, kind) = (vec![padding as i64; 4], proto::INTS_ATTRIBUTE);
        if let Some(node) = self.0.node.last_mut() {
            node.attribute.push(Attribute { name: "pads".into(), int: None, ints, kind });
        }
        result
    }

    pub(crate) fn reshape(&mut self, value: &Value, shape: &[usize]) -> Value {
        // In ONNX's Reshape, 0 keeps a dimension as it is, here the batch.
        let shape = self.integers(&[&[0], shape].concat());
        self.op("Reshape", &[value, &shape])
    }

    /// Sums over the dimension after the batch.
    pub(crate) fn sum(&mut self, value: &Value) -> Value {
        let axes = self.integers(&[1]);
        self.op_with("ReduceSum", &[value, &axes], &[("keepdims", 0)])
    }

    /// Appends zeros to each row of a `[batch, length]` value.
    pub(crate) fn pad(&mut self, value: &Value, zeros: usize) -> Value {
        let pads = self.integers(&[0, 0, 0, zeros]);
        self.op("Pad", &[value, &pads])
    }

    /// For each place in `shape`, in row-major order, the element of a `[batch, length]` value that `index` names.
    pub(crate) fn pick(&mut self, value: &Value, shape: &[usize], index: impl Fn(usize) -> usize) -> Value {
        let bytes = (0..shape.iter().product()).flat_map(|place| (index(place) as i32).to_le_bytes());
        let indices = self.add_constant(self.constant_name(), shape, proto::INT32, bytes.collect());
        self.op_with("Gather", &[value, &indices], &[("axis", 1)])
    }

    fn integers(&mut self, values: &[usize]) -> Value {
        let bytes = values.iter().flat_map(|&value| (value as i64).to_le_bytes());
        self.add_constant(self.constant_name(), &[values.len()], proto::INT64, bytes.collect())
    }

    fn constant_name(&self) -> String {
        format!("constant_{}", self.0.initializer.len())
    }

    fn add_constant(&mut self, name: String, shape: &[usize], data_type: i32, raw_data: Vec<u8>) -> Value {
        let dims = shape.iter().map(|&length| length as i64).collect();
        self.0.initializer.push(Tensor { dims, data_type, name: name.clone(), raw_data });
        Value(name)
    }

    fn add_node(&mut self, kind: &str, inputs: &[&Value], attributes: &[(&str, i64)], output: String) -> Value {
        let attribute = |&(name, value): &(&str, i64)| Attribute {
            name: name.to_owned(),
            int: Some(value),
            ints: Vec::new(),
            kind: proto::INT_ATTRIBUTE,
        };
        self.0.node.push(Node {
            input: inputs.iter().map(|input| input.0.clone()).collect(),
            output: vec![output.clone()],
            op_type: kind.to_owned(),
            attribute: attributes.iter().map(attribute).collect(),
        });
        Value(output)
    }
}

fn describe(name: &str, shape: &[usize], meaning: &str) -> ValueInfo {
    let batch = Dimension { length: None, name: Some("batch".into()) };
    let fixed = shape.iter().map(|&length| Dimension { length: Some(length as i64), name: None });
    let shape = Some(Shape { dim: [batch].into_iter().chain(fixed).collect() });
    let kind = Some(Type { tensor: Some(TensorType { element: proto::FLOAT, shape }) });
    ValueInfo { name: name.to_owned(), kind, doc_string: meaning.to_owned() }
}
