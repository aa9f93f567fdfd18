import { Button, Checkbox, DatePicker, Form, Input, InputNumber, Radio, Select, Slider, Switch, Upload } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { app, COUNTRIES, optionsOf, show } from "./shared.js";

const plain = (value) =>
  Array.isArray(value) ? value.map(plain).join(", ") : (value?.label ?? value?.name ?? value?.format?.("D MMM YYYY") ?? value);

function Page() {
  const [size, setSize] = useState();
  const save = (values) => show(Object.fromEntries(Object.entries({ ...values, size }).map(([key, value]) => [key, plain(value)])));
  return (
    <Form labelCol={{ span: 5 }} wrapperCol={{ span: 12 }} size="small" onFinish={save}>
      <h1>New project</h1>
      <Form.Item label="Name" name="name" rules={[{ required: true, message: "Give it a name" }]}><Input /></Form.Item>
      <Form.Item label="Plan" name="plan"><Select labelInValue placeholder="Choose a plan" options={optionsOf(["Free", "Pro", "Pro plus", "Team"])} /></Form.Item>
      <Form.Item label="Country" name="country"><Select labelInValue options={optionsOf(COUNTRIES)} /></Form.Item>
      <Form.Item label="Topics" name="topics"><Select labelInValue mode="multiple" optionFilterProp="label" options={optionsOf(["Design", "Finance", "Legal", "Sales"])} /></Form.Item>
      <Form.Item label="Size"><Select labelInValue showSearch optionFilterProp="label" onChange={setSize} options={optionsOf(["Small", "Medium", "Large"])} /></Form.Item>
      <Form.Item label="Start date" name="start"><DatePicker /></Form.Item>
      <Form.Item label="Seats" name="seats"><InputNumber min={1} /></Form.Item>
      <Form.Item label="Budget" name="budget"><Slider /></Form.Item>
      <Form.Item label="Public" name="public"><Switch /></Form.Item>
      <Form.Item label="Billing" name="billing"><Radio.Group optionType="button" options={["Monthly", "Yearly"]} /></Form.Item>
      <Form.Item label="Brief" name="brief" valuePropName="fileList" getValueFromEvent={({ fileList }) => fileList}>
        <Upload.Dragger beforeUpload={() => false}>Click or drag a file here</Upload.Dragger>
      </Form.Item>
      <Form.Item name="terms" valuePropName="checked" wrapperCol={{ offset: 5 }}><Checkbox>I accept the terms</Checkbox></Form.Item>
      <Button type="primary" htmlType="submit">Save</Button>
    </Form>
  );
}

createRoot(app).render(<Page />);
