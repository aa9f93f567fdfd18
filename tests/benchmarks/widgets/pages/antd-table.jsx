import { Button, Dropdown, Input, Modal, Popconfirm, Space, Table, Tabs, message } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { app, COUNTRIES, show } from "./shared.js";

function Orders() {
  const [rows, setRows] = useState(COUNTRIES.slice(0, 30).map((country, key) => ({ key, country, total: (key * 37) % 100 })));
  const [chosen, setChosen] = useState([]);
  const [note, setNote] = useState(null);
  const remove = (row) => (setRows(rows.filter((other) => other !== row)), message.success("Order deleted"));
  const actions = (row) => <Popconfirm title="Delete this order?" onConfirm={() => remove(row)}><a>Delete</a></Popconfirm>;
  const columns = [
    { title: "Country", dataIndex: "country" },
    { title: "Total", dataIndex: "total", sorter: (one, other) => one.total - other.total },
    { title: "Actions", render: actions },
  ];
  const formats = { items: ["CSV", "PDF"].map((key) => ({ key, label: key })), onClick: ({ key }) => show({ format: key, orders: chosen }) };
  return (
    <>
      <Space>
        <Dropdown menu={formats}><Button>Export</Button></Dropdown>
        <Button onClick={() => setNote("")}>Add note</Button>
      </Space>
      <Table size="small" columns={columns} dataSource={rows} rowSelection={{ onChange: (_, some) => setChosen(some.map((row) => row.country)) }} />
      <Modal title="New note" open={note !== null} onCancel={() => setNote(null)} onOk={() => (show({ note }), setNote(null))}>
        <div className="caption">Text</div>
        <Input.TextArea value={note ?? ""} onChange={({ target }) => setNote(target.value)} />
      </Modal>
    </>
  );
}

const items = [{ key: "orders", label: "Orders", children: <Orders /> }, { key: "returns", label: "Returns", children: "No returns yet" }];
createRoot(app).render(<Tabs items={items} />);
