<View>
  <Style>
    .sheet{display:grid;overflow:auto;max-height:calc(100vh - 285px);background:#fff;isolation:isolate}
    .sheet .lsf-object{grid-area:1/1}
    .sheet div:has(.lsf-image){width:max-content!important;max-width:none!important;max-height:none!important}
    .sheet .lsf-image,.sheet img{position:static!important;display:block;width:auto!important;height:auto!important}
    .sheet img{max-width:none!important;filter:grayscale(1) contrast(.7) brightness(1.25)!important}
    .sheet [class^=filler],.sheet canvas:first-child,.sheet .lsf-toolbar{display:none!important}
    .sheet .lsf-object:first-child img{opacity:0}
    .sheet .lsf-object:last-child img{position:relative!important;z-index:9;mix-blend-mode:multiply}
    .sheet img,.sheet .lsf-image{pointer-events:none;background:none}
    .halved{display:none}
    .halved:has(:not(:empty)) ~ .sheet img{zoom:2}
    .line{display:flex;flex-wrap:wrap;align-items:baseline;justify-content:space-between;column-gap:16px}
    .line .lsf-choices{margin:0}
    .line .lsf-label_selected{color:#000!important}
    .line .lsf-labels:first-child .lsf-label:last-child{display:none}
    .banner{display:flex;gap:6px;padding:0 6px;background:#fef3c7}
    .banner *{color:#000!important}
    [title^="Prediction score"]{display:none}
  </Style>
  <View className="line">
    <Header value="$file" size="5" style="margin:0"/>
    <Header value="$sheet" size="5" style="margin:0 auto 0 0;font-weight:400"/>
    <Header value="Right? Ctrl+Enter. Wrong? Press a role's key, then drag diagonally (hold Ctrl over a correction or box). No colours? Then the backend is down: start it, and reload." size="5" style="margin:0;font-size:12px;font-weight:400"/>
  </View>
  <View className="banner">
    <Header value="When this sheet was queued:" size="5" style="margin:0;font-size:13px;font-weight:400;flex:none"/>
    <Header value="$status" size="5" style="margin:0;font-size:13px"/>
  </View>
  <View className="line">
    <RectangleLabels name="fix" toName="grid" canRotate="false" opacity="1" strokeWidth="2">
      <Label value="header" background="#74B0FF" hotkey="1"/>
      <Label value="data" background="#DFF5E1" hotkey="2"/>
      <Label value="derived" background="#FFAE4A" hotkey="3"/>
      <Label value="group_header" background="#E0CCFF" hotkey="4"/>
      <Label value="title" background="#F28585" hotkey="5"/>
      <Label value="note" background="#FFF799" hotkey="6"/>
      <Label value="other" background="#B0B5BD" hotkey="7"/>
      <Label value="unit" background="#FFC2E2" hotkey="8" base="note"/>
      <Label value="table" background="#CFFAFE" hotkey="ctrl+alt+shift+f19"/>
    </RectangleLabels>
    <RectangleLabels name="box" toName="grid" canRotate="false" opacity="0" strokeWidth="4">
      <Label value="table" background="#0891b2" hotkey="t"/>
    </RectangleLabels>
    <Choices name="verdict" toName="grid" showInline="true">
      <Choice value="no table" hotkey="n" hint="It does not count if you draw a table's box."/>
    </Choices>
  </View>
  <View style="display:none">
    <RectangleLabels name="pre" toName="under" opacity="1" strokeWidth="1">
      <Label value="header" background="#74B0FF" hotkey="ctrl+alt+shift+f19"/>
      <Label value="data" background="#DFF5E1" hotkey="ctrl+alt+shift+f19"/>
      <Label value="derived" background="#FFAE4A" hotkey="ctrl+alt+shift+f19"/>
      <Label value="group_header" background="#E0CCFF" hotkey="ctrl+alt+shift+f19"/>
      <Label value="title" background="#F28585" hotkey="ctrl+alt+shift+f19"/>
      <Label value="note" background="#FFF799" hotkey="ctrl+alt+shift+f19"/>
      <Label value="other" background="#B0B5BD" hotkey="ctrl+alt+shift+f19"/>
      <Label value="unit" background="#FFC2E2" hotkey="ctrl+alt+shift+f19"/>
    </RectangleLabels>
    <RectangleLabels name="cut" toName="under" opacity="0" strokeWidth="4">
      <Label value="table" background="#0f172a" hotkey="ctrl+alt+shift+f19"/>
    </RectangleLabels>
  </View>
  <View className="halved"><Header value="$halved"/></View>
  <View className="sheet">
    <Image name="under" value="$grid" zoom="false" defaultZoom="fit"/>
    <Image name="grid" value="$grid" zoom="false" defaultZoom="fit"/>
  </View>
</View>