import { Button, Checkbox, Dialog, DropdownMenu, Flex, RadioGroup, Select, Slider, Switch, Tabs, Text, TextField, Theme } from "@radix-ui/themes";
import "@radix-ui/themes/styles.css";
import { createRoot } from "react-dom/client";
import { app, COUNTRIES, show } from "./shared.js";

const values = {};
const keep = (name) => (value) => (values[name] = value);
const Choice = ({ name, labels }) => (
  <Select.Root onValueChange={keep(name)}>
    <Select.Trigger placeholder="Choose" />
    <Select.Content>{labels.map((label) => <Select.Item key={label} value={label}>{label}</Select.Item>)}</Select.Content>
  </Select.Root>
);
const Field = ({ caption, children }) => <div className="field"><Text as="div" weight="bold">{caption}</Text>{children}</div>;

createRoot(app).render(
  <Theme style={{ minHeight: 0 }}>
    <Tabs.Root defaultValue="settings">
      <Tabs.List><Tabs.Trigger value="settings">Settings</Tabs.Trigger><Tabs.Trigger value="account">Account</Tabs.Trigger></Tabs.List>
      <Tabs.Content value="settings">
        <form onSubmit={(event) => (event.preventDefault(), show(values))}>
          <Field caption="Theme"><Choice name="theme" labels={["Light", "Dark", "System"]} /></Field>
          <Field caption="Region"><Choice name="region" labels={COUNTRIES} /></Field>
          <Field caption="Volume"><Slider defaultValue={[20]} step={5} onValueChange={keep("volume")} /></Field>
          <Flex gap="2" my="3"><Text>Email alerts</Text><Switch onCheckedChange={keep("alerts")} /></Flex>
          <Flex gap="2" my="3"><Checkbox onCheckedChange={keep("digest")} /><Text>Weekly digest</Text></Flex>
          <Field caption="Density">
            <RadioGroup.Root onValueChange={keep("density")}>{["Compact", "Roomy"].map((one) => <RadioGroup.Item key={one} value={one}>{one}</RadioGroup.Item>)}</RadioGroup.Root>
          </Field>
          <Button>Save</Button>
        </form>
      </Tabs.Content>
      <Tabs.Content value="account">
        <Flex gap="3" my="3">
          <Dialog.Root>
            <Dialog.Trigger><Button>Edit profile</Button></Dialog.Trigger>
            <Dialog.Content aria-describedby={undefined}>
              <Dialog.Title>Your profile</Dialog.Title>
              <Field caption="Nickname"><TextField.Root onChange={({ target }) => keep("nickname")(target.value)} /></Field>
              <Field caption="Language"><Choice name="language" labels={["English", "German", "Welsh"]} /></Field>
              <Dialog.Close><Button onClick={() => show(values)}>Save</Button></Dialog.Close>
            </Dialog.Content>
          </Dialog.Root>
          <DropdownMenu.Root>
            <DropdownMenu.Trigger><Button variant="soft">Options</Button></DropdownMenu.Trigger>
            <DropdownMenu.Content>
              <DropdownMenu.Item onSelect={() => show({ action: "archive" })}>Archive</DropdownMenu.Item>
              <DropdownMenu.Sub>
                <DropdownMenu.SubTrigger>Share</DropdownMenu.SubTrigger>
                <DropdownMenu.SubContent><DropdownMenu.Item onSelect={() => show({ action: "mail" })}>By mail</DropdownMenu.Item></DropdownMenu.SubContent>
              </DropdownMenu.Sub>
            </DropdownMenu.Content>
          </DropdownMenu.Root>
        </Flex>
      </Tabs.Content>
    </Tabs.Root>
  </Theme>,
);
