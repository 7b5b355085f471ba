<View>
  <Style>
    .sheet{display:grid;overflow:auto;max-height:calc(100vh - 285px)}
    .sheet .lsf-object{grid-area:1/1}
    .sheet div:has(.lsf-image){width:max-content!important;max-width:none!important;max-height:none!important}
    .sheet .lsf-image,.sheet img{position:static!important;display:block;width:auto!important;height:auto!important}
    .sheet img{max-width:none!important;filter:saturate(.5)}
    .sheet [class^=filler],.sheet canvas:first-child,.sheet .lsf-toolbar{display:none!important}
    .sheet .lsf-object:last-child img{opacity:0}
    .halved{display:none}
    .halved:has(:not(:empty)) ~ .sheet{height:calc(100vh - 285px);place-content:start}
    .halved:has(:not(:empty)) ~ .sheet .lsf-object{transform:scale(2);transform-origin:0 0}
    .line{display:flex;flex-wrap:wrap;align-items:baseline;justify-content:space-between;column-gap:16px}
    .line .lsf-choices{margin:0}
  </Style>
  <View className="line">
    <Header value="$file" size="5" style="margin:0"/>
    <Header value="$sheet" size="5" style="margin:0 auto 0 0;font-weight:400"/>
    <Header value="Right? Ctrl+Enter. Wrong? Press a role's key, then drag diagonally (hold Ctrl over a correction)." size="5" style="margin:0;font-size:12px;font-weight:400"/>
  </View>
  <Header value="$status" size="5" style="margin:0;padding:0 6px;font-size:13px;background:#fef3c7;color:#000"/>
  <View className="line">
    <RectangleLabels name="fix" toName="grid" canRotate="false" opacity="0.35" strokeWidth="2">
      <Label value="header" background="#2563eb" hotkey="1"/>
      <Label value="data" background="#16a34a" hotkey="2"/>
      <Label value="derived" background="#ea580c" hotkey="3"/>
      <Label value="group_header" background="#9333ea" hotkey="4"/>
      <Label value="title" background="#dc2626" hotkey="5"/>
      <Label value="note" background="#ca8a04" hotkey="6"/>
      <Label value="other" background="#64748b" hotkey="7"/>
      <Label value="unit" background="#db2777" hotkey="8" base="note"/>
      <Label value="table" background="#22d3ee" hotkey="t"/>
    </RectangleLabels>
    <Choices name="verdict" toName="grid" showInline="true">
      <Choice value="no table" hotkey="n"/>
    </Choices>
  </View>
  <View style="display:none">
    <RectangleLabels name="pre" toName="under" opacity="0.15" strokeWidth="2">
      <Label value="header" background="#2563eb"/>
      <Label value="data" background="#16a34a"/>
      <Label value="derived" background="#ea580c"/>
      <Label value="group_header" background="#9333ea"/>
      <Label value="title" background="#dc2626"/>
      <Label value="note" background="#ca8a04"/>
      <Label value="other" background="#64748b"/>
      <Label value="unit" background="#db2777"/>
    </RectangleLabels>
  </View>
  <View className="halved"><Header value="$halved"/></View>
  <View className="sheet">
    <Image name="under" value="$grid" zoom="false"/>
    <Image name="grid" value="$grid" zoom="false"/>
  </View>
</View>